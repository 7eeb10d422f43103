// The Python types of arguments and results, from which nanobind's stubgen writes _core.pyi.
//
// A hint checks nothing. Arguments are converted by values.hpp, so that a value out of range gets a
// SamplerError that names it, where nanobind's own casts would give a TypeError.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

namespace binding {

namespace nb = nanobind;

// An argument and a result that the stub shows as a `Type`.
template <class Type> using Given = nb::typed<nb::handle, Type>;
template <class Type> using Result = nb::typed<nb::object, Type>;
template <class Type> using Maybe = Result<std::optional<Type>>;

template <class Item> using Each = Given<nb::typed<nb::iterable, Item>>;
template <class Item> using List = nb::typed<nb::list, Item>;
template <class... Items> using Tuple = nb::typed<nb::tuple, Items...>;

using Integer = Given<int>;
using Ids = Each<int>;
using Name = Given<nb::str>;

// Types that only Python knows. nanobind reads a type's name from a constant member.
#define BINDING_HINT(Type, python_name)                                                            \
    struct Type : nb::object {                                                                     \
        static constexpr auto Name = nb::detail::const_name(python_name);                          \
    }

namespace hint {
BINDING_HINT(Chain, "libsampler.chain.Chain");
BINDING_HINT(Details, "libsampler.reports.Details");
BINDING_HINT(Dtype, "libsampler.native.Dtype");
BINDING_HINT(Errors, "collections.abc.MutableMapping[int, libsampler.native.SamplerError]");
BINDING_HINT(Evidence, "libsampler.detector.Evidence");
BINDING_HINT(Loop, "libsampler.detector.Loop");
BINDING_HINT(Score, "libsampler.reports.Score");
BINDING_HINT(Stage, "libsampler.native.Stage");
BINDING_HINT(Text, "str | bytes");
BINDING_HINT(Value, "float | str | collections.abc.Iterable[int]");
BINDING_HINT(Entry, "str | bytes | collections.abc.Iterable[int]");
BINDING_HINT(IdOrIds, "int | collections.abc.Sequence[int]");
BINDING_HINT(Vocab, "libsampler.vocab.Vocab");
} // namespace hint

using Dtype = Given<hint::Dtype>;
using Spans = List<Tuple<nb::str, nb::str>>;
using Top = List<Tuple<int, double>>;

} // namespace binding
