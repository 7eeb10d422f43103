import CSampler

/// Options that the library's reader of requests has read. The caller destroys the result.
///
/// If they are a program's `own`, an unknown name is an error. Otherwise the reader warns of it, or
/// passes over it.
func makeLayer(_ options: Options, own: Bool) throws -> OpaquePointer {
    try Scratch.use { scratch in
        if own {
            let empty: OpaquePointer = try create { sampler_settings_create(nil, $0, $1) }
            defer { sampler_settings_destroy(empty) }
            for name in options.values.keys.sorted() {
                try check { sampler_settings_unset(empty, scratch.name(name), $0) }
            }
        }
        let root = describe(.object(options.values), key: "", in: scratch)
        return try create { sampler_settings_from_tree(readItem, nil, root.handle, nil, $0, $1) }
    }
}

/// The handle of a list or an object is the array of its items, which ends at one without a key.
private func describe(_ value: Options.Value, key: String, in scratch: Scratch) -> sampler_value {
    var item = sampler_value()
    item.key = scratch.name(key)
    func handle(_ members: [(key: String, value: Options.Value)]) -> UnsafeMutableRawPointer {
        .init(
            mutating: scratch.copy(
                members.map { describe($1, key: $0, in: scratch) } + [sampler_value()]))
    }
    switch value {
    case .null: item.type = SAMPLER_VALUE_NULL
    case .flag(let flag): (item.type, item.integer) = (SAMPLER_VALUE_FLAG, flag ? 1 : 0)
    case .integer(let integer): (item.type, item.integer) = (SAMPLER_VALUE_INTEGER, integer)
    case .number(let number): (item.type, item.number) = (SAMPLER_VALUE_NUMBER, number)
    case .string(let text):
        (item.type, item.text, item.length) = (
            SAMPLER_VALUE_STRING, scratch.string(text), text.utf8.count
        )
    case .list(let items):
        (item.type, item.handle) = (SAMPLER_VALUE_LIST, handle(items.map { ("", $0) }))
    case .object(let members):
        (item.type, item.handle) = (
            SAMPLER_VALUE_OBJECT, handle(members.sorted { $0.key < $1.key })
        )
    }
    return item
}

private func readItem(
    _: UnsafeMutableRawPointer?, handle: UnsafeMutableRawPointer?, index: Int,
    item: UnsafeMutablePointer<sampler_value>?
) -> Bool {
    // The library counts up from 0, so it stops at the array's end.
    guard let found = handle?.assumingMemoryBound(to: sampler_value.self)[index], found.key != nil
    else {
        return false
    }
    item?.pointee = found
    return true
}
