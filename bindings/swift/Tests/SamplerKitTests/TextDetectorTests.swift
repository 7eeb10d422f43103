import SamplerKit
import XCTest

final class TextDetectorTests: XCTestCase {
    let line = "Je vérifie encore une fois.\n"

    /// Feeds 40 lines, and returns what was shown.
    func reply(to prompt: String, through detector: TextDetector) throws -> String {
        try detector.addMessage(.user, prompt)
        let deltas = try (0..<40).flatMap { _ in try detector.feed(line) } + detector.finish()
        return deltas.map(\.text).joined()
    }

    func testALoopIsStoppedAndItsRepeatsHidden() throws {
        let detector = try TextDetector()
        let shown = try reply(to: "Is the shop open?", through: detector)
        XCTAssertEqual(detector.stopped?.period, line.utf8.count)
        XCTAssertEqual(detector.loops.map(\.kind), [.repeat])
        XCTAssert(shown.hasPrefix(line.dropLast()) && shown.count <= 3 * line.count, shown)
    }

    func testRepeatsThatWereAskedForAreShown() throws {
        let detector = try TextDetector()
        let shown = try reply(to: "Write this 40 times: \(line)", through: detector)
        XCTAssertEqual(shown, String(repeating: line, count: 40))
        XCTAssertNil(detector.stopped)
    }

    func testAnAgentThatLearnsNothingIsStuck() throws {
        let detector = try TextDetector(findStuck: true)
        try detector.addMessage(.user, "Fix the build.")
        XCTAssertNil(detector.stuckAt)
        for _ in 0..<20 {
            try detector.addMessage(.assistant, toolCalls: [("shell", #"{"command": "make all"}"#)])
            try detector.addMessage(.tool, "make: no rule to make target all")
        }
        XCTAssert(detector.isStuck)
        XCTAssertGreaterThan(detector.stuckAt ?? 0, 2)
    }
}
