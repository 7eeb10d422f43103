import CSampler

/// One layer of settings. Each is absent until it is set, and then takes the value of the layer below.
///
/// The common ones are properties, with MLX Swift's names, and a subscript reaches them all. As
/// `Codable` it is one object, and decodes a whole request body or generation_config.json.
public struct Options: Hashable, Sendable {
    var values: [String: Value] = [:]

    public init() {}

    public init(
        temperature: Float? = nil, topP: Float? = nil, topK: Int? = nil, minP: Float? = nil,
        repetitionPenalty: Float? = nil, repetitionContextSize: Int? = nil, maxTokens: Int? = nil,
        stop: [String]? = nil, loopDetection: String? = nil, hideLoops: Bool? = nil
    ) {
        self.temperature = temperature
        self.topP = topP
        self.topK = topK
        self.minP = minP
        self.repetitionPenalty = repetitionPenalty
        self.repetitionContextSize = repetitionContextSize
        self.maxTokens = maxTokens
        self.stop = stop
        self.loopDetection = loopDetection
        self.hideLoops = hideLoops
    }

    /// A setting by any of its names: `options["dry_multiplier"] = 0.8`.
    public subscript(name: String) -> Value? {
        get { keys(for: name).min().flatMap { values[$0] } }
        set {
            for key in keys(for: name) { values[key] = nil }
            values[name] = newValue
        }
    }

    public var temperature: Float? {
        get { self["temperature"]?.float }
        set { self["temperature"] = newValue.map(Value.init) }
    }

    public var topP: Float? {
        get { self["topP"]?.float }
        set { self["topP"] = newValue.map(Value.init) }
    }

    public var topK: Int? {
        get { self["topK"]?.int }
        set { self["topK"] = newValue.map(Value.init) }
    }

    public var minP: Float? {
        get { self["minP"]?.float }
        set { self["minP"] = newValue.map(Value.init) }
    }

    public var repetitionPenalty: Float? {
        get { self["repetitionPenalty"]?.float }
        set { self["repetitionPenalty"] = newValue.map(Value.init) }
    }

    /// How many of the last tokens the repetition penalty sees; 0 is none, and -1 all.
    public var repetitionContextSize: Int? {
        get { self["repetitionContextSize"]?.int }
        set { self["repetitionContextSize"] = newValue.map(Value.init) }
    }

    public var maxTokens: Int? {
        get { self["maxTokens"]?.int }
        set { self["maxTokens"] = newValue.map(Value.init) }
    }

    public var stop: [String]? {
        get { self["stop"]?.strings }
        set { self["stop"] = newValue.map { .list($0.map(Value.string)) } }
    }

    /// `"auto"`, `"off"`, or vLLM's rule as `"MIN,MAX,COUNT"`.
    public var loopDetection: String? {
        get { self["loopDetection"]?.strings?.first }
        set { self["loopDetection"] = newValue.map(Value.string) }
    }

    /// Holds back text that may be a loop's repeats.
    public var hideLoops: Bool? {
        get { self["hideLoops"].map { $0 == true } }
        set { self["hideLoops"] = newValue.map(Value.flag) }
    }

    private func keys(for name: String) -> [String] {
        // The same setting is another one in "in_tool_call.top_k".
        guard !name.contains("."), let setting = sampler_setting_find(name) else { return [name] }
        return values.keys.filter { !$0.contains(".") && sampler_setting_find($0) == setting }
    }
}

extension Options: Codable {
    public init(from decoder: Decoder) throws {
        values = try .init(from: decoder)
    }

    public func encode(to encoder: Encoder) throws {
        try values.encode(to: encoder)
    }
}

extension Options: ExpressibleByDictionaryLiteral {
    public init(dictionaryLiteral pairs: (String, Value)...) {
        for (name, value) in pairs { self[name] = value }
    }
}
