// swift-tools-version: 5.9
import Foundation
import PackageDescription

// SwiftPM warns of each file that it does not know, such as meson's. The files of src/json, but for
// the tokenizer's, need Jansson.
let excluded = try FileManager.default.subpathsOfDirectory(
    atPath: "\(Context.packageDirectory)/src"
)
.map { "src/\($0)" }
.filter { path in
    let needsJansson = path.hasPrefix("src/json/") && !path.hasPrefix("src/json/tokenizer")
    return needsJansson || path.hasSuffix(".build") || path.hasSuffix(".in")
}

let package = Package(
    name: "libsampler",
    platforms: [.iOS(.v15), .macOS(.v12)],
    products: [
        .library(name: "SamplerKit", targets: ["SamplerKit"]),
        .library(name: "CSampler", targets: ["CSampler"]),
    ],
    targets: [
        .target(
            name: "CSampler",
            path: ".",
            exclude: excluded,
            sources: ["src"],
            publicHeadersPath: "bindings/swift/include",
            cSettings: [.headerSearchPath("src"), .headerSearchPath("include")]
        ),
        .target(
            name: "SamplerKit", dependencies: ["CSampler"],
            path: "bindings/swift/Sources/SamplerKit"),
        .testTarget(
            name: "SamplerKitTests", dependencies: ["SamplerKit"],
            path: "bindings/swift/Tests/SamplerKitTests"),
    ],
    cLanguageStandard: .c11
)
