import CSampler
import Foundation

/// A model's tokens. Make one for each model, and share it.
public final class Vocabulary: @unchecked Sendable {
    /// How pieces are written.
    public enum Format: UInt32, Sendable {
        /// Each token's text as it is.
        case bytes
        /// Byte-level BPE's own strings, in which `Ġ` is a space.
        case byteLevel
        /// SentencePiece's own strings, in which `▁` is a space and `<0x0A>` is one byte.
        case sentencePiece
    }

    /// The `sampler_vocab`, for the calls of `CSampler`.
    public let pointer: OpaquePointer

    /// How many tokens there are. A row's further columns are padding, and are never drawn.
    public var count: Int { sampler_vocab_size(pointer) }

    /// From each token's piece, in the order of their ids. Special tokens are left out of the text.
    public convenience init(
        pieces: [String], format: Format = .bytes, endTokens: [Int] = [], specialTokens: [Int] = []
    ) throws {
        try self.init(size: pieces.count, endTokens: endTokens) { def, scratch in
            def.pieces = scratch.copy(pieces.map { scratch.string($0) })
            def.piece_lengths = scratch.copy(pieces.map(\.utf8.count))
            def.piece_count = pieces.count
            def.piece_format = sampler_piece_format(format.rawValue)
            def.special_tokens = scratch.copy(try specialTokens.map(tokenID))
            def.special_token_count = specialTokens.count
            return try create { sampler_vocab_create(&def, $0, $1) }
        }
    }

    /// From a tokenizer.json. Give `rowLength` if the model's rows may be shorter than it.
    public convenience init(tokenizerJSON: Data, endTokens: [Int] = [], rowLength: Int? = nil)
        throws
    {
        try self.init(size: rowLength ?? 0, endTokens: endTokens) { def, _ in
            try tokenizerJSON.withUnsafeBytes { bytes in
                let text = bytes.bindMemory(to: CChar.self)
                return try create {
                    sampler_vocab_from_tokenizer_json(text.baseAddress, text.count, &def, $0, $1)
                }
            }
        }
    }

    /// Without pieces, so that its samplers have no text and no stop strings.
    public convenience init(count: Int, endTokens: [Int] = []) throws {
        try self.init(size: count, endTokens: endTokens) { def, _ in
            try create { sampler_vocab_create(&def, $0, $1) }
        }
    }

    private init(
        size: Int, endTokens: [Int],
        make: (inout sampler_vocab_def, Scratch) throws -> OpaquePointer
    ) throws {
        pointer = try Scratch.use { scratch in
            var def = sampler_vocab_def_init(try unsigned(size, "the size"))
            def.end_tokens = scratch.copy(try endTokens.map(tokenID))
            def.end_token_count = endTokens.count
            return try make(&def, scratch)
        }
    }

    deinit { sampler_vocab_destroy(pointer) }
}
