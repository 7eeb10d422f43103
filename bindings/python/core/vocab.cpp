// The vocabulary.
#include "objects.hpp"

namespace binding {
namespace {

void init_vocab(Vocab *self, Integer size, const Tuple<nb::bytes, nb::ellipsis> &pieces,
                bool has_pieces, Ids end_tokens, Ids special_tokens, int format,
                bool drops_first_space) {
    std::vector<const char *> starts;
    std::vector<size_t> lengths;
    starts.reserve(pieces.size() + 1);
    for (const nb::handle piece : pieces) {
        if (!nb::isinstance<nb::bytes>(piece)) {
            throw nb::type_error("each piece must be bytes");
        }
        starts.push_back(PyBytes_AsString(piece.ptr()));
        lengths.push_back(nb::len(piece));
    }
    const std::vector<sampler_token> ends = to_tokens(end_tokens);
    const std::vector<sampler_token> specials = to_tokens(special_tokens);
    sampler_vocab_def def = sampler_vocab_def_init(to_size(size, "size"));
    def.pieces = has_pieces ? starts.data() : nullptr;
    def.piece_lengths = lengths.data();
    def.piece_count = starts.size();
    def.piece_format = static_cast<sampler_piece_format>(format);
    def.end_tokens = ends.data();
    def.end_token_count = ends.size();
    def.special_tokens = specials.data();
    def.special_token_count = specials.size();
    new (self)
        Vocab{create<sampler_vocab>(sampler_vocab_create, &def), {}, drops_first_space, specials};
}

nb::bytes piece_of(const Vocab &self, Integer value) {
    const sampler_token token = to_token(value);
    if (token < 0 || static_cast<size_t>(token) >= sampler_vocab_size(self.vocab.get())) {
        refuse(SAMPLER_ERROR_TOKEN,
               "token " + std::to_string(token) + " is outside the vocabulary");
    }
    size_t length = 0;
    const char *piece = sampler_vocab_piece(self.vocab.get(), token, &length);
    return nb::bytes(piece, length);
}

} // namespace

void define_vocab(nb::module_ &module) {
    nb::class_<Vocab>(module, "Vocab")
        .def("__init__", init_vocab)
        .def_prop_ro("size", [](const Vocab &self) { return sampler_vocab_size(self.vocab.get()); })
        .def_ro("drops_first_space", &Vocab::drops_first_space)
        .def("piece", piece_of, "token"_a, "A token's bytes, or a special token's spelling.");
}

} // namespace binding
