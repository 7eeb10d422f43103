import CSampler
import Foundation

/// One sequence: its history, its text and its finish. Use it from one task at a time.
public final class Sampler {
    /// The `sampler_state`, for the calls of `CSampler`.
    public let pointer: OpaquePointer

    /// The option `seed` wins over `seed`.
    public convenience init(_ chain: Chain, seed: UInt64 = .random(in: 0 ... .max)) throws {
        self.init(owning: try create { sampler_create(chain.pointer, seed, $0, $1) })
    }

    /// Goes on exactly as the sampler that wrote the snapshot would have.
    public convenience init(_ vocabulary: Vocabulary, snapshot: Data) throws {
        var chain: OpaquePointer?
        defer { sampler_chain_destroy(chain) }
        self.init(
            owning: try snapshot.withUnsafeBytes { bytes in
                try create {
                    sampler_restore(
                        vocabulary.pointer, bytes.baseAddress, bytes.count, &chain, $0, $1)
                }
            })
    }

    private init(owning pointer: OpaquePointer) {
        self.pointer = pointer
    }

    deinit { sampler_destroy(pointer) }

    // MARK: Decoding

    /// Adds to the prompt. After some output, that starts the next turn.
    public func accept(prompt: [Int]) throws {
        let ids = try prompt.map(tokenID)
        try check { sampler_accept_prompt(pointer, ids, ids.count, $0) }
    }

    /// Draws a token, accepts it, and hands over the text that has become safe to show.
    public func next(_ logits: Logits) throws -> Step {
        let step: UnsafePointer<sampler_step> = try logits.withRow { row in
            try create { sampler_next(pointer, [row], $0, $1) }
        }
        return Step(
            token: Int(step.pointee.token), deltas: Delta.all(of: step.pointee), finish: finish)
    }

    /// As ``next(_:)``, for a plain array.
    public func next(_ logits: [Float]) throws -> Step {
        try next(Logits(logits))
    }

    /// Draws a token without accepting it.
    public func sample(_ logits: Logits) throws -> Int {
        Int(try logits.withRow { row in try output(0) { sampler_sample(pointer, [row], $0, $1) } })
    }

    /// Adds a token to the output, whether or not it is the one drawn.
    public func accept(_ token: Int) throws {
        let id = try tokenID(token)
        try check { sampler_accept(pointer, id, $0) }
    }

    /// The new safe text after ``accept(_:)``, ``speculate(_:rows:)`` or ``cut()``.
    public func takeText() throws -> [Delta] {
        let step: UnsafePointer<sampler_step> = try create { sampler_take_text(pointer, $0, $1) }
        return Delta.all(of: step.pointee)
    }

    /// Finishes the output when the host cannot go on, as when its context is full.
    public func cut() throws {
        try check { sampler_cut_output(pointer, $0) }
    }

    /// Why the output has ended, if it has.
    public var finish: Finish? { Finish(sampler_finish_reason(pointer)) }

    /// This turn's loops, oldest first.
    public var loops: [Loop] {
        (0..<sampler_loop_count(pointer)).map { Loop(sampler_loop_at(pointer, $0).pointee) }
    }

    /// The prompt and output of every turn.
    public var history: [Int] {
        UnsafeBufferPointer(start: sampler_history(pointer), count: sampler_history_length(pointer))
            .map(Int.init)
    }

    // MARK: Going back

    /// Takes back the last tokens as if they had never been accepted, also past a finish.
    public func rewind(_ count: Int) throws {
        let count = try unsigned(count, "the count")
        try check { sampler_rewind(pointer, count, $0) }
    }

    /// For an engine that can shorten its cache, to call after each step. Takes back the repeats of a
    /// loop that has just begun an escape, and returns how many tokens went.
    public func rewindLoop() throws -> Int {
        try output(0) { sampler_rewind_loop(pointer, $0, $1) }
    }

    /// Makes the sampler as good as new for the next request, keeping its memory.
    public func reset(seed: UInt64 = .random(in: 0 ... .max)) throws {
        try check { sampler_reset(pointer, seed, $0) }
    }

    /// A copy, which draws what the original does unless it is given a seed.
    public func copy(seed: UInt64? = nil) throws -> Sampler {
        let copy = Sampler(owning: try create { sampler_clone(pointer, $0, $1) })
        if let seed { try check { sampler_reseed(copy.pointer, seed, $0) } }
        return copy
    }

    /// Saves the sampler with its chain, in a form that every platform and language restores.
    public func snapshot() throws -> Data {
        var data = Data(count: try output(0) { sampler_snapshot(pointer, nil, 0, $0, $1) })
        _ = try data.withUnsafeMutableBytes { bytes in
            try output(0) { sampler_snapshot(pointer, bytes.baseAddress, bytes.count, $0, $1) }
        }
        return data
    }

    // MARK: Drafts

    /// Guesses the next tokens from the history, as far as that pays. The option `draft_cost` turns
    /// it on, and `cost` replaces its value with one that the host has measured.
    public func propose(upTo most: Int, cost: Double? = nil) throws -> [Int] {
        var draft = [sampler_token](repeating: 0, count: try unsigned(most, "a draft's length"))
        let count = try output(0) { sampler_propose(pointer, cost ?? -1, &draft, most, $0, $1) }
        return draft.prefix(count).map(Int.init)
    }

    /// Accepts what plain decoding would have drawn: a prefix of the draft, and one token more.
    /// Returns those tokens. `rows[i]` is the model's row after the first `i` drafted tokens.
    public func speculate(_ draft: [Int], rows: [Logits]) throws -> [Int] {
        guard rows.count == draft.count + 1 else {
            let message =
                "a draft of \(draft.count) tokens needs \(draft.count + 1) rows, not \(rows.count)"
            throw SamplerError(code: .argument, message: message)
        }
        var accepted = [sampler_token](repeating: 0, count: rows.count)
        let count = try Scratch.use { scratch in
            let copies = scratch.copy(try rows.map { try $0.copiedRow(in: scratch) })
            let def = sampler_draft_init(scratch.copy(try draft.map(tokenID)), draft.count, copies)
            return try output(0) { sampler_speculate(pointer, [def], &accepted, $0, $1) }
        }
        return accepted.prefix(count).map(Int.init)
    }
}
