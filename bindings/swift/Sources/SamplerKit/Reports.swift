import CSampler

/// One token's worth of progress.
public struct Step: Hashable, Sendable {
    /// The token that was drawn and accepted.
    public let token: Int
    /// The text that has become safe to show. There is none while text is held back.
    public let deltas: [Delta]
    public let finish: Finish?
}

/// Text that is safe to show, all in one span and without its markers.
public struct Delta: Hashable, Sendable {
    public let span: Span
    /// Tells one tool call from the next. It is 0 in a ``TextDetector``'s.
    public let spanIndex: Int
    public let text: String

    static func all(of step: sampler_step) -> [Delta] {
        UnsafeBufferPointer(start: step.deltas, count: step.delta_count).map {
            Delta(
                span: Span($0.span), spanIndex: $0.span_index,
                text: String(bytes: $0.text, count: $0.length))
        }
    }
}

/// A part of a reply.
public enum Span: UInt32, Sendable {
    case answer, reasoning, toolCall

    init(_ raw: sampler_span) {
        self = Span(rawValue: raw.rawValue) ?? .answer
    }
}

/// Why an output ended.
public enum Finish: String, Codable, Sendable {
    case endToken = "end_token"
    case stopString = "stop_string"
    case length
    /// The output ran away.
    case loop

    init?(_ raw: sampler_finish) {
        guard let name = sampler_finish_name(raw, SAMPLER_WIRE_NATIVE) else { return nil }
        self.init(rawValue: String(cString: name))
    }
}

/// A loop that was found. A ``Sampler`` counts in tokens of the output, and a ``TextDetector`` in
/// UTF-8 bytes of the reply.
public struct Loop: Hashable, Sendable {
    public enum Kind: UInt32, Sendable {
        case `repeat`, paraphrase, wordSalad, garbage
    }

    public let kind: Kind
    public let span: Span
    /// Where the first copy begins.
    public let start: Int
    public let period: Int
    /// Whole copies.
    public let count: Int
    /// Cut the output to this length to keep one copy.
    public let keep: Int
    /// The output's length when the loop was found.
    public let foundAt: Int
    /// False if the copies differ, and then `start`, `period` and `count` are estimates.
    public let isExact: Bool

    init(_ raw: sampler_loop) {
        (kind, span) = (Kind(rawValue: raw.kind.rawValue) ?? .repeat, Span(raw.span))
        (start, period, count, keep) = (raw.start, raw.period, raw.count, raw.keep)
        (foundAt, isExact) = (raw.found_at, raw.exact)
    }
}
