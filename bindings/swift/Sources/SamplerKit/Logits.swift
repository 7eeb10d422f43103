import CSampler
import Foundation

/// The model's logits for one position. It shares the array, buffer or data that it is made from, and
/// never writes it.
public struct Logits {
    public enum Format: UInt32, Sendable {
        case float32, float16, bfloat16
    }

    /// Token `t` is allowed only if bit `t % 32` of word `t / 32` is set, as in xgrammar.
    public var mask: [UInt32]?

    private let format: Format
    private let withBytes: ((UnsafeRawBufferPointer) throws -> Void) throws -> Void

    /// From an array, a slice or an `UnsafeBufferPointer`.
    public init(_ values: some Collection<Float>, mask: [UInt32]? = nil) {
        (self.mask, format) = (mask, .float32)
        withBytes = { body in
            try values.withContiguousStorageIfAvailable { try body(UnsafeRawBufferPointer($0)) }
                ?? Array(values).withUnsafeBytes(body)
        }
    }

    /// From `Data` or an `UnsafeRawBufferPointer`.
    public init(_ bytes: some ContiguousBytes, format: Format, mask: [UInt32]? = nil) {
        (self.mask, self.format) = (mask, format)
        withBytes = { body in try bytes.withUnsafeBytes(body) }
    }

    /// Lends the logits to one call, without copying them.
    func withRow<R>(_ body: (sampler_row) throws -> R) throws -> R {
        var result: R?
        try withBytes { bytes in
            result = try Scratch.use { try body(row(bytes.baseAddress, bytes.count, $0)) }
        }
        return result!
    }

    /// For a call that takes several rows at once.
    func copiedRow(in scratch: Scratch) throws -> sampler_row {
        var copy = sampler_row()
        try withBytes { bytes in copy = row(scratch.copy(bytes), bytes.count, scratch) }
        return copy
    }

    private func row(_ bytes: UnsafeRawPointer?, _ size: Int, _ scratch: Scratch) -> sampler_row {
        var row = sampler_row_init(
            bytes, sampler_dtype(format.rawValue), size / (format == .float32 ? 4 : 2))
        (row.mask, row.mask_words) = (mask.map { scratch.copy($0) }, mask?.count ?? 0)
        return row
    }
}
