import CSampler

/// The stages and the rules for stopping that some options resolve to. Samplers can share it.
public final class Chain: @unchecked Sendable {
    /// The `sampler_chain`, for the calls of `CSampler`.
    public let pointer: OpaquePointer

    /// Compiles a program's own options. An unknown name is an error.
    public init(_ vocabulary: Vocabulary, options: Options = Options()) throws {
        let settings = try makeLayer(options, own: true)
        defer { sampler_settings_destroy(settings) }
        pointer = try create { sampler_chain_compile(settings, vocabulary.pointer, $0, $1) }
    }

    /// Compiles options in layers, of which the later wins.
    ///
    /// - Parameters:
    ///   - vocabulary: The model's tokens.
    ///   - defaultDialect: Whose defaults and order apply if no layer sets `dialect`, such as `"mlx"`.
    ///   - family: `model_type` in the model's config.json.
    ///   - model: A whole generation_config.json.
    ///   - operator: The app's or the server's own, with its `ceilings` on what a request may ask for.
    ///   - request: A whole request body. A key that only looks like a setting becomes a warning.
    public init(
        _ vocabulary: Vocabulary, defaultDialect: String = "native", family: String = "",
        model: Options = Options(), operator: Options = Options(), request: Options
    ) throws {
        pointer = try Scratch.use { scratch in
            var layers = sampler_layers_init()
            defer {
                [layers.model_settings, layers.operator_settings, layers.request_settings]
                    .forEach(sampler_settings_destroy)
            }
            layers.default_dialect = scratch.name(defaultDialect)
            layers.family = scratch.name(family)
            layers.model_settings = try makeLayer(model, own: false)
            layers.operator_settings = try makeLayer(`operator`, own: true)
            layers.request_settings = try makeLayer(request, own: false)
            return try create { sampler_chain_compile_layers(&layers, vocabulary.pointer, $0, $1) }
        }
    }

    deinit { sampler_chain_destroy(pointer) }

    /// What was given but has no effect, or was changed. Show these to whoever gave the options.
    public var warnings: [String] {
        (0..<sampler_chain_warning_count(pointer)).map {
            String(cString: sampler_chain_warning(pointer, $0))
        }
    }
}

extension Chain: CustomStringConvertible {
    /// Each value in effect, with the layer that it came from.
    public var description: String {
        var text = [CChar](repeating: 0, count: sampler_chain_explain(pointer, nil, 0) + 1)
        let length = sampler_chain_explain(pointer, &text, text.count)
        return String(bytes: text, count: length)
    }
}
