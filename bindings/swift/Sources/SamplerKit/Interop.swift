// The C interface's conventions, each stated once.
import CSampler

typealias ErrorPointer = UnsafeMutablePointer<sampler_error>

/// Makes a call that can fail.
func check(_ call: (ErrorPointer) -> sampler_status) throws {
    var error = sampler_error()
    let status = call(&error)
    guard status != SAMPLER_OK else { return }
    let message = withUnsafeBytes(of: error.message) { bytes in
        String(decoding: bytes.prefix { $0 != 0 }, as: UTF8.self)
    }
    throw SamplerError(code: .init(rawValue: status.rawValue) ?? .argument, message: message)
}

/// Makes a call that can fail, and that writes one result.
func output<T>(_ initial: T, _ call: (UnsafeMutablePointer<T>, ErrorPointer) -> sampler_status)
    throws -> T
{
    var result = initial
    try check { call(&result, $0) }
    return result
}

/// Makes a call that creates an object, or hands one out.
func create<T>(_ call: (UnsafeMutablePointer<T?>, ErrorPointer) -> sampler_status) throws -> T {
    try output(nil, call)!
}

func tokenID(_ token: Int) throws -> sampler_token {
    guard let id = sampler_token(exactly: token) else {
        throw SamplerError(code: .token, message: "\(token) is not a token's id")
    }
    return id
}

/// Swift passes a `size_t` as an `Int`, so C would read a negative count as a huge one.
func unsigned(_ value: Int, _ name: String) throws -> Int {
    guard value >= 0 else {
        throw SamplerError(code: .argument, message: "\(name) cannot be \(value)")
    }
    return value
}

extension String {
    init(bytes: UnsafePointer<CChar>, count: Int) {
        self.init(decoding: UnsafeRawBufferPointer(start: bytes, count: count), as: UTF8.self)
    }
}

/// Copies of arrays and strings, for the pointers in a C struct.
final class Scratch {
    private var blocks: [UnsafeMutableRawPointer] = []

    /// Runs `body`, and then frees what it copied.
    static func use<R>(_ body: (Scratch) throws -> R) rethrows -> R {
        let scratch = Scratch()
        defer { for block in scratch.blocks { block.deallocate() } }
        return try body(scratch)
    }

    /// `T` is a number or a C struct.
    func copy<T>(_ items: some Collection<T>) -> UnsafePointer<T> {
        let block = UnsafeMutableBufferPointer<T>.allocate(capacity: max(items.count, 1))
        _ = block.initialize(fromContentsOf: items)
        blocks.append(block.baseAddress!)
        return UnsafePointer(block.baseAddress!)
    }

    func string(_ text: String) -> UnsafePointer<CChar> {
        copy(text.utf8CString)
    }

    /// A NUL would end a name early, and so make it another name.
    func name(_ text: String) -> UnsafePointer<CChar> {
        string(text.utf8.contains(0) ? text.debugDescription : text)
    }
}
