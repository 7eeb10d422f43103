import CSampler
import Foundation

/// A call failed, and changed nothing.
public struct SamplerError: Error, Hashable, Sendable {
    public enum Code: UInt32, Sendable {
        /// A short row, a malformed tokenizer, or a call out of turn.
        case argument = 1
        /// A setting is unknown, malformed, out of range or in conflict.
        case setting
        /// An id lies outside the vocabulary.
        case token
        /// A logit is NaN.
        case nan
        /// Every token is banned.
        case noCandidates
        /// The output has already finished.
        case finished
        case memory
        /// The input is past one of the library's limits.
        case limit
        /// A snapshot is damaged, newer, or for another vocabulary.
        case snapshot
        /// The C library was compiled with unsound arithmetic.
        case build = 11
    }

    public let code: Code
    /// One line that names the cause.
    public let message: String
}

extension SamplerError: LocalizedError, CustomStringConvertible {
    public var description: String { message }
    public var errorDescription: String? { message }
}
