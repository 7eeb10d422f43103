import CSampler

/// Finds runaway replies and stuck agents in plain text, with no tokenizer. Give it the conversation,
/// and then the reply as it comes. Use it from one task at a time.
public final class TextDetector {
    /// What to do about a loop in the reply.
    public enum Action: UInt32, Sendable {
        /// Hold back what may be a loop's repeats, and stop at a loop.
        case hide
        /// Hold nothing back, and stop at a loop.
        case stop
        /// List the loops, and never stop.
        case report
        /// Look for no loops.
        case ignore
    }

    /// `short` is for transcripts and other brief outputs, and `long` for bulk data.
    public enum Patience: UInt32, Sendable {
        case normal, short, long
    }

    public enum Role: UInt32, Sendable {
        case user, assistant, system, tool
    }

    /// The `sampler_text_detector`, for the calls of `CSampler`.
    public let pointer: OpaquePointer

    public init(
        onLoop action: Action = .hide, patience: Patience = .normal, findStuck: Bool = false
    ) throws {
        var def = sampler_text_detector_def_init()
        def.action = sampler_text_action(action.rawValue)
        def.patience = sampler_patience(patience.rawValue)
        def.options = findStuck ? numericCast(SAMPLER_TEXT_FIND_STUCK.rawValue) : 0
        pointer = try create { sampler_text_detector_create(&def, $0, $1) }
    }

    deinit { sampler_text_detector_destroy(pointer) }

    /// Adds a message to the conversation, and discards the reply so far. If a part is past the limit
    /// on a conversation's size, those before it stay.
    public func addMessage(
        _ role: Role, _ content: String = "", reasoning: String = "",
        toolCalls: [(name: String, arguments: String)] = []
    ) throws {
        try check { sampler_text_detector_begin_message(pointer, sampler_role(role.rawValue), $0) }
        let calls = toolCalls.flatMap {
            [(SAMPLER_SPAN_TOOL_CALL, $0.name), (SAMPLER_SPAN_TOOL_CALL, $0.arguments)]
        }
        for (span, text) in [(SAMPLER_SPAN_REASONING, reasoning), (SAMPLER_SPAN_ANSWER, content)]
            + calls
        where !text.isEmpty {
            try check { sampler_text_detector_add_text(pointer, span, text, text.utf8.count, $0) }
        }
    }

    /// Reads the reply's next chunk, and returns the text that has become safe to show.
    public func feed(_ chunk: String, in span: Span = .answer) throws -> [Delta] {
        try check {
            sampler_text_detector_feed(
                pointer, sampler_span(span.rawValue), chunk, chunk.utf8.count, $0)
        }
        return takeText()
    }

    /// Ends the reply, and returns the text that was held back. If a length limit `cut` the reply in
    /// what looks like a loop, the repeats stay hidden and the detector stops.
    public func finish(cut: Bool = false) throws -> [Delta] {
        try check { sampler_text_detector_finish(pointer, cut, $0) }
        return takeText()
    }

    /// The loop that has stopped the reply. The host should then end the generation.
    public var stopped: Loop? { sampler_text_detector_stopped(pointer).map { Loop($0.pointee) } }

    /// The reply's loops, oldest first.
    public var loops: [Loop] {
        (0..<sampler_text_detector_loop_count(pointer)).map {
            Loop(sampler_text_detector_loop_at(pointer, $0).pointee)
        }
    }

    /// How near the reply is to being a loop: 0 for no sign of one, and 100 or more for a loop.
    public var score: Int { Int(sampler_text_detector_score(pointer)) }

    /// With `findStuck`: whether the conversation's last steps have brought nothing new.
    public var isStuck: Bool { sampler_text_detector_is_stuck(pointer) }

    /// The first step after which the conversation was stuck, though it may have recovered. A step is
    /// an assistant's message with its results, and they count from 1.
    public var stuckAt: Int? {
        let step = sampler_text_detector_stuck_at(pointer)
        return step == 0 ? nil : step
    }

    private func takeText() -> [Delta] {
        var (deltas, span, length) = ([Delta](), SAMPLER_SPAN_ANSWER, 0)
        while let text = sampler_text_detector_take(pointer, &span, &length) {
            deltas.append(
                Delta(span: Span(span), spanIndex: 0, text: String(bytes: text, count: length)))
        }
        return deltas
    }
}
