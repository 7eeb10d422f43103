import SamplerKit
import XCTest

private let pieces = ["I", " will", " check. ", "<think>", "</think>", "</s>"]

private func makeVocabulary() throws -> Vocabulary {
    try Vocabulary(pieces: pieces, endTokens: [5])
}

private func makeSampler(_ options: Options = [:]) throws -> Sampler {
    let sampler = try Sampler(Chain(makeVocabulary(), options: options), seed: 7)
    try sampler.accept(prompt: [2])
    return sampler
}

private func fixture(_ name: String) throws -> Data {
    let root = URL(fileURLWithPath: #filePath + "/../../../../..").standardized
    return try Data(contentsOf: root.appendingPathComponent("tests/packages/\(name)"))
}

private func certain(_ token: Int) -> [Float] {
    pieces.indices.map { $0 == token ? 40 : 0 }
}

private func draw(_ sampler: Sampler, _ count: Int) throws -> [Int] {
    try (0..<count).map { _ in try sampler.next([0, 0, 0, 0, 0, -.infinity]).token }
}

private func assertThrows<T>(
    _ code: SamplerError.Code, _ words: String, line: UInt = #line, _ call: () throws -> T
) {
    XCTAssertThrowsError(try call(), line: line) { error in
        XCTAssertEqual((error as? SamplerError)?.code, code, line: line)
        XCTAssert(error.localizedDescription.contains(words), "\(error)", line: line)
    }
}

final class SamplerTests: XCTestCase {
    /// tests/packages/golden.c describes the file and the rows.
    func testDrawsTheGoldenTokens() throws {
        let noise = (0..<1000).map { (id: Int) in UInt16((id * id * 31 + id * 7919) % 4093) }
        let data = { (bits: [UInt16]) in bits.withUnsafeBytes { Data($0) } }
        let rows = [
            "f32": Logits(noise.lazy.map { Float($0) / 256 }),
            "f16": Logits(data(noise.map { 0x3C00 + $0 }), format: .float16),
            "bf16": Logits(data(noise.map { 0x3F80 + $0 / 8 }), format: .bfloat16),
        ]
        for line in String(decoding: try fixture("golden.txt"), as: UTF8.self).split(
            separator: "\n")
        {
            let fields = line.components(separatedBy: " | ")
            var options = Options()
            for pair in fields[1].split(separator: " ").map({ $0.components(separatedBy: "=") }) {
                options[pair[0]] = .string(pair[1])
            }
            let sampler = try Sampler(Chain(Vocabulary(count: 1000), options: options), seed: 42)
            try sampler.accept(prompt: [1, 2, 3])
            let drawn = try (0..<16).map { _ in try sampler.next(rows[fields[0]]!).token.description
            }
            XCTAssertEqual(drawn.joined(separator: " "), fields[2], fields[1])
        }
    }

    func testOptionsAreValuesWithMLXSwiftsNames() throws {
        let options = Options(
            topP: 0.95, topK: 4, minP: 0.5, repetitionPenalty: 1.25, repetitionContextSize: 20)
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        let json = try encoder.encode(options)
        XCTAssertEqual(
            String(decoding: json, as: UTF8.self),
            #"{"minP":0.5,"repetitionContextSize":20,"repetitionPenalty":1.25,"topK":4,"topP":0.95}"#
        )
        XCTAssertEqual(try JSONDecoder().decode(Options.self, from: json), options)

        var copy = options
        copy["top_k"] = 9
        XCTAssertEqual([options.topK, copy.topK], [4, 9])
        let chain = try Chain(makeVocabulary(), options: copy).description
        for value in ["top_p = 0.95 ", "top_k = 9 ", "= 20 (request"] {
            XCTAssert(chain.contains(value), chain)
        }
    }

    func testARequestOverridesTheOperatorWhoOverridesTheModel() throws {
        let body = """
            {"messages": [{"role": "user", "content": null}], "temprature": 0.5, "options": {"top_k": 2},
             "seed": 18446744073709551614, "logit_bias": {"3": false}, "stop": ["User:"]}
            """
        let chain = try Chain(
            makeVocabulary(), family: "gemma4",
            model: ["top_k": 9, "top_p": 0.5, "min_p": 0.1, "use_cache": true],
            operator: Options(topP: 0.75, topK: 5),
            request: JSONDecoder().decode(Options.self, from: Data(body.utf8)))
        XCTAssert(chain.warnings.joined().contains("temprature"))
        let values = [
            "top_k = 2 (request", "top_p = 0.75 (operator", "min_p = 0.1 (model", "(family",
        ]
        for value in values + ["18446744073709551614", "logit_bias", "User:"] {
            XCTAssert(chain.description.contains(value), value)
        }
    }

    func testBadInputThrowsAndChangesNothing() throws {
        assertThrows(.setting, "topP") { try makeSampler(Options(topP: 2)) }
        assertThrows(.setting, "temperature") { try makeSampler(["temprature": 1]) }
        assertThrows(.snapshot, "snapshot") {
            try Sampler(makeVocabulary(), snapshot: Data(count: 9))
        }
        assertThrows(.argument, "tokenizer") { try Vocabulary(tokenizerJSON: Data()) }

        let sampler = try makeSampler()
        assertThrows(.argument, "5") { try sampler.next([0, 0, 0, 0, 0]) }
        assertThrows(.nan, "NaN") { try sampler.next([0, 0, .nan, 0, 0, 0]) }
        assertThrows(.noCandidates, " ") { try sampler.sample(Logits(certain(0), mask: [0])) }
        assertThrows(.token, "\(Int.max)") { try sampler.accept(.max) }
        assertThrows(.argument, "-1") { try sampler.rewind(-1) }
        assertThrows(.argument, "2 rows") { try sampler.speculate([0], rows: []) }
        XCTAssertEqual(sampler.history, [2])
    }

    func testATokenizersCharacterComesWhole() throws {
        let sampler = try Sampler(
            Chain(Vocabulary(tokenizerJSON: fixture("tokenizer.json"), endTokens: [3])))
        let texts = try (0..<4).map { try sampler.next(certain($0)).deltas.map(\.text).joined() }
        XCTAssertEqual(texts, ["Hi", " caf", "é", ""])
        XCTAssertEqual(sampler.finish, .endToken)
    }

    func testDeltasNameTheirSpanAndACutReleasesWhatWasHeld() throws {
        let sampler = try makeSampler([
            "reasoningStart": "<think>", "reasoningEnd": "</think>", "stop": ["ll!"],
        ])
        let deltas = try [3, 0, 4, 1].flatMap { try sampler.next(certain($0)).deltas }
        try sampler.cut()
        let seen = try (deltas + sampler.takeText()).map { "\($0.span):\($0.text)" }
        XCTAssertEqual(seen, ["reasoning:I", "answer: wi", "answer:ll"])
        XCTAssertEqual(sampler.finish, .length)
    }

    func testRewindsCopiesSnapshotsAndResetsDrawTheSame() throws {
        let sampler = try makeSampler(Options(repetitionPenalty: 1.3))
        let others = try [sampler.copy(), Sampler(makeVocabulary(), snapshot: sampler.snapshot())]
        let reseeded = try sampler.copy(seed: 8)
        let expected = try draw(sampler, 20)
        XCTAssertNotEqual(try draw(reseeded, 20), expected)
        try sampler.rewind(20)
        try reseeded.reset(seed: 7)
        try reseeded.accept(prompt: [2])
        for each in others + [sampler, reseeded] { XCTAssertEqual(try draw(each, 20), expected) }
    }

    func testAnEscapeTakesItsRepeatsBack() throws {
        let sampler = try makeSampler(["loopDetection": "on", "loopAction": "escape"])
        for index in 0..<12 { try sampler.accept(index % 3) }
        XCTAssertEqual(
            sampler.loops.map { [$0.start, $0.period, $0.count, $0.foundAt] }, [[0, 3, 4, 12]])
        let taken = try sampler.rewindLoop()
        XCTAssert(taken > 0 && sampler.history.count == 13 - taken)
    }

    func testDraftsGiveTheSameTokensInFewerPasses() throws {
        let sampler = try makeSampler(["draftCost": 0.05, "maxTokens": 60])
        var passes = 0
        while sampler.finish == nil {
            let draft = try sampler.propose(upTo: 8)
            let rows = (sampler.history.suffix(1) + draft).map { Logits(certain(($0 + 1) % 3)) }
            _ = try sampler.speculate(draft, rows: rows)
            passes += 1
        }
        XCTAssertEqual(
            try sampler.takeText().map(\.text).joined(),
            String(repeating: "I will check. ", count: 20))
        XCTAssertLessThan(passes, 30)
    }

    #if os(Linux)
        func testNothingLeaksOver100000Samplers() throws {
            func residentPages() throws -> Int {
                Int(
                    try String(contentsOfFile: "/proc/self/statm", encoding: .utf8).split(
                        separator: " ")[1])!
            }
            let chain = try Chain(makeVocabulary())
            func serve(_ index: Int) throws {
                let sampler = try Sampler(chain)
                _ = try sampler.next(certain(0))
                guard index.isMultiple(of: 10) else { return }
                let vocabulary = try makeVocabulary()
                _ = try Sampler(vocabulary, snapshot: sampler.copy().snapshot())
                _ = try Chain(vocabulary, operator: Options(topK: 1), request: Options(stop: ["I"]))
                XCTAssertNil(
                    try? Chain(vocabulary, model: Options(topK: 1), request: Options(topP: 2)))
                _ = try TextDetector().feed("Hello.")
            }
            try (0..<1000).forEach(serve)
            let before = try residentPages()
            try (0..<100_000).forEach(serve)
            XCTAssertLessThan(try residentPages(), before + 64)
        }
    #endif
}
