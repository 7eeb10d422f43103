// The edits of a whole batch, in flat arrays, for an engine that draws elsewhere.
#include "arrays.hpp"
#include "objects.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace binding {
namespace {

class Edits {
  public:
    void clear() {
        segments_.clear();
        ids_.clear();
        before_.clear();
        repetition_.clear();
        after_.clear();
    }

    [[nodiscard]] bool has_any() const {
        return !segments_.empty();
    }

    bool add(size_t row, sampler_state *sampler) {
        if (sampler_finish_reason(sampler) != SAMPLER_FINISH_NONE) {
            return false;
        }
        const sampler_edits *edits = nullptr;
        call(sampler_get_edits, sampler, &edits);
        if (edits->count > 0 || edits->mode != SAMPLER_EDIT_LISTED) {
            const size_t begin = ids_.size();
            ids_.insert(ids_.end(), edits->ids, edits->ids + edits->count);
            before_.insert(before_.end(), edits->before, edits->before + edits->count);
            repetition_.insert(repetition_.end(), edits->repetition,
                               edits->repetition + edits->count);
            after_.insert(after_.end(), edits->after, edits->after + edits->count);
            segments_.push_back({row, begin, ids_.size(), edits->mode});
        }
        return true;
    }

    void check_fit(size_t rows, size_t columns) const {
        const auto is_past = [rows](const Segment &segment) { return segment.row >= rows; };
        if (std::any_of(segments_.begin(), segments_.end(), is_past)) {
            refuse(SAMPLER_ERROR_ARGUMENT,
                   "an edit lies past the logits' " + std::to_string(rows) + " rows");
        }
        sampler_token last = -1;
        for (const sampler_token id : ids_) {
            last = std::max(last, id);
        }
        if (last >= 0 && static_cast<size_t>(last) >= columns) {
            refuse(SAMPLER_ERROR_ARGUMENT, "token " + std::to_string(last) +
                                               " lies past a row of " + std::to_string(columns) +
                                               " logits");
        }
    }

    // Returns false, with nothing changed, unless the array holds float32.
    bool apply(nb::handle source) const {
        const Array logits(source, "logits", true);
        if (!logits.holds(Array::Kind::Float, sizeof(float))) {
            return false;
        }
        check_fit(logits.rows, logits.columns);
        for (const Segment &segment : segments_) {
            apply_segment(segment, logits);
        }
        return true;
    }

    // The memory of EditArrays' fields.
    [[nodiscard]] Tuple<nb::bytearray, nb::ellipsis> buffers() const {
        std::vector<int64_t> rows;
        std::vector<int64_t> allow_rows;
        std::vector<int64_t> force_rows;
        for (const Segment &segment : segments_) {
            const auto row = static_cast<int64_t>(segment.row);
            rows.resize(segment.end, row);
            if (segment.mode != SAMPLER_EDIT_LISTED) {
                (segment.mode == SAMPLER_EDIT_ALLOW ? allow_rows : force_rows).push_back(row);
            }
        }
        return nb::make_tuple(copy_of(rows),
                              copy_of(std::vector<int64_t>(ids_.begin(), ids_.end())),
                              copy_of(before_), copy_of(repetition_), copy_of(after_),
                              copy_of(allow_rows), copy_of(force_rows));
    }

  private:
    // One row's part of the arrays.
    struct Segment {
        size_t row;
        size_t begin;
        size_t end;
        sampler_edit_mode mode;
    };

    template <class Item> static nb::bytearray copy_of(const std::vector<Item> &items) {
        return nb::bytearray(items.data(), items.size() * sizeof(Item));
    }

    void apply_segment(const Segment &segment, const Array &logits) const {
        const auto address = [row = logits.row(segment.row), &logits](auto id) {
            return row + static_cast<ptrdiff_t>(id) * logits.column_stride;
        };
        const auto edited = [&](size_t at) {
            float logit = 0;
            std::memcpy(&logit, address(ids_[at]), sizeof logit);
            logit += before_[at];
            const float scaled[] = {logit * repetition_[at], logit / repetition_[at]};
            return scaled[logit > 0 ? 1 : 0] + after_[at]; // no branch: the signs are random
        };
        const auto store = [&](auto id, float logit) {
            std::memcpy(address(id), &logit, sizeof logit);
        };
        if (segment.mode == SAMPLER_EDIT_LISTED) {
            for (size_t at = segment.begin; at < segment.end; at++) {
                store(ids_[at], edited(at));
            }
            return;
        }
        std::vector<float> kept;
        for (size_t at = segment.begin; at < segment.end; at++) {
            kept.push_back(segment.mode == SAMPLER_EDIT_FORCE ? 0.0F : edited(at));
        }
        for (size_t id = 0; id < logits.columns; id++) {
            store(id, -INFINITY);
        }
        for (size_t at = segment.begin; at < segment.end; at++) {
            store(ids_[at], kept[at - segment.begin]);
        }
    }

    std::vector<Segment> segments_;
    std::vector<sampler_token> ids_;
    std::vector<float> before_;
    std::vector<float> repetition_;
    std::vector<float> after_;
};

// Syncs from `start` on to the items of a list or tuple, less the first `skipped`.
void sync_to_items(Sampler &sampler, size_t start, nb::handle items, size_t skipped,
                   std::vector<sampler_token> &scratch) {
    scratch.clear();
    for (auto at = static_cast<Py_ssize_t>(skipped); at < PySequence_Fast_GET_SIZE(items.ptr());
         at++) {
        scratch.push_back(to_token(PySequence_Fast_GET_ITEM(items.ptr(), at)));
    }
    call(sampler_sync, sampler.get(), start, scratch.data(), scratch.size());
}

nb::tuple parallel_to(const nb::tuple &samplers, nb::handle values, const char *what) {
    nb::tuple items = values.is_none() ? nb::tuple() : nb::tuple(to_sequence(values));
    if (!values.is_none() && items.size() != samplers.size()) {
        refuse(SAMPLER_ERROR_ARGUMENT, std::string(what) + " must have an item for each sampler");
    }
    return items;
}

List<int> collect(Edits &self, Each<Sampler> owners, Each<Ids> all_outputs, Ids all_rows,
                  Ids all_starts, Integer recheck) {
    const nb::tuple samplers(owners);
    const nb::tuple outputs = parallel_to(samplers, all_outputs, "outputs");
    const nb::tuple rows = parallel_to(samplers, all_rows, "rows");
    const nb::tuple starts = parallel_to(samplers, all_starts, "starts");
    const size_t rechecked = recheck.is_none() ? SIZE_MAX : to_size(recheck, "recheck");
    std::vector<sampler_token> scratch;
    nb::list finished;
    for (size_t at = 0; at < samplers.size(); at++) {
        Sampler &sampler = to_sampler(samplers[at]);
        const nb::object output = to_sequence(outputs[at]);
        if (all_starts.is_none()) {
            const size_t shared = std::min(nb::len(output), sampler_output_length(sampler.get()));
            const size_t start = shared - std::min(shared, rechecked);
            sync_to_items(sampler, start, output, start, scratch);
        } else {
            sync_to_items(sampler, to_size(starts[at], "start"), output, 0, scratch);
        }
        const size_t row = all_rows.is_none() ? at : to_size(rows[at], "row");
        if (!self.add(row, sampler.get())) {
            finished.append(at);
        }
    }
    return finished;
}

} // namespace

void define_edits(nb::module_ &module, nb::class_<Sampler> &type) {
    type.def(
        "sync",
        [](Sampler &self, Integer start, Ids tokens) {
            std::vector<sampler_token> scratch;
            sync_to_items(self, to_size(start, "start"), to_sequence(tokens), 0, scratch);
        },
        "start"_a, "tokens"_a,
        "Makes the output from `start` on equal to `tokens`, or as far as a finish.");
    nb::class_<Edits>(module, "Edits")
        .def(nb::init<>())
        .def("__bool__", &Edits::has_any)
        .def("clear", &Edits::clear)
        .def(
            "add",
            [](Edits &self, size_t row, Sampler &sampler) { return self.add(row, sampler.get()); },
            "row"_a, "sampler"_a,
            "Appends the sampler's edits for that row. It returns False if the output has "
            "finished.")
        .def(
            "collect", collect, "samplers"_a, "outputs"_a, "rows"_a = nb::none(),
            "starts"_a = nb::none(), "recheck"_a = nb::none(),
            "Syncs each sampler in turn and appends its edits. Returns the indexes of the "
            "finished.\n\n"
            "An output is the whole list of ids, of which `recheck` spares comparing all but that\n"
            "many of those that the sampler already has. With `starts`, it is the ids from that\n"
            "index on. `rows` defaults to 0, 1, 2 and so on.")
        .def("_check_fit", &Edits::check_fit)
        .def("_apply_to_float32", &Edits::apply)
        .def("_buffers", &Edits::buffers);
}

} // namespace binding
