extension Options {
    /// A setting's value, as JSON would have it. Write one as a literal.
    public enum Value: Hashable, Sendable {
        case null
        case flag(Bool)
        case integer(Int64)
        case number(Double)
        case string(String)
        case list([Value])
        case object([String: Value])

        public init(_ value: Int) {
            self = .integer(Int64(value))
        }

        /// By way of its digits, so that 0.95 is the 0.95 of every other language.
        public init(_ value: Float) {
            self = .number(Double(value.description) ?? .nan)
        }

        var float: Float? {
            switch self {
            case .integer(let value): Float(value)
            case .number(let value): Float(value)
            default: nil
            }
        }

        var int: Int? {
            if case .integer(let value) = self { Int(exactly: value) } else { nil }
        }

        var strings: [String]? {
            switch self {
            case .string(let value): [value]
            case .list(let items): items.flatMap { $0.strings ?? [] }
            default: nil
            }
        }
    }
}

extension Options.Value: Codable {
    public init(from decoder: Decoder) throws {
        let single = try decoder.singleValueContainer()
        if single.decodeNil() {
            self = .null
        } else if let value = try? single.decode(Bool.self) {
            self = .flag(value)
        } else if let value = try? single.decode(Int64.self) {
            self = .integer(value)
        } else if let seed = try? single.decode(UInt64.self) {
            self = .string(seed.description)  // A Double would round it.
        } else if let value = try? single.decode(Double.self) {
            self = .number(value)
        } else if let value = try? single.decode(String.self) {
            self = .string(value)
        } else if let items = try? single.decode([Self].self) {
            self = .list(items)
        } else {
            self = .object(try single.decode([String: Self].self))
        }
    }

    public func encode(to encoder: Encoder) throws {
        var single = encoder.singleValueContainer()
        switch self {
        case .null: try single.encodeNil()
        case .flag(let value): try single.encode(value)
        case .integer(let value): try single.encode(value)
        case .number(let value): try single.encode(value)
        case .string(let value): try single.encode(value)
        case .list(let items): try single.encode(items)
        case .object(let members): try single.encode(members)
        }
    }
}

extension Options.Value: ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral,
    ExpressibleByFloatLiteral,
    ExpressibleByStringInterpolation, ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral
{
    public init(booleanLiteral value: Bool) { self = .flag(value) }
    public init(integerLiteral value: Int64) { self = .integer(value) }
    public init(floatLiteral value: Double) { self = .number(value) }
    public init(stringLiteral value: String) { self = .string(value) }
    public init(arrayLiteral items: Self...) { self = .list(items) }
    public init(dictionaryLiteral pairs: (String, Self)...) { self = .object(.init(pairs) { $1 }) }
}
