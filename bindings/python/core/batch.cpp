// One row for each of many samplers, in one call and without the GIL.
#include "objects.hpp"
#include "reports.hpp"
#include "rows.hpp"

#include <algorithm>
#include <deque>

namespace binding {
namespace {

// Files the errors of the rows that failed, or raises the first if the caller gave no place.
void report_failures(const std::vector<sampler_error> &row_errors, const sampler_error &first,
                     nb::handle errors) {
    const auto has_failed = [](const sampler_error &error) { return error.status != SAMPLER_OK; };
    if (errors.is_none() || PyErr_Occurred() != nullptr ||
        std::none_of(row_errors.begin(), row_errors.end(), has_failed)) {
        raise(first);
    }
    const nb::object type = python_name("libsampler.native", "SamplerError");
    for (size_t at = 0; at < row_errors.size(); at++) {
        if (has_failed(row_errors[at])) {
            errors[nb::int_(at)] =
                type(static_cast<int>(row_errors[at].status), to_text(row_errors[at].message));
        }
    }
}

// `details` is null, or has an item for each sampler.
std::vector<sampler_token> draw_rows(const nb::tuple &samplers, const RowArguments &arguments,
                                     bool skip_finished, const sampler_details *const *details,
                                     nb::handle errors) {
    if (samplers.size() == 0) {
        return {};
    }
    const Rows rows(arguments, samplers.size(), to_sampler(samplers[0]).vocab_size());
    std::vector<Claim<sampler_state>> claims;
    std::vector<sampler_state *> states;
    for (const nb::handle sampler : samplers) {
        states.push_back(claims.emplace_back(to_sampler(sampler)).get());
    }
    const Lease workspace(*to_sampler(samplers[0]).vocab);
    const sampler_row first = rows.at(0);
    sampler_batch batch =
        sampler_batch_init(states.data(), states.size(), &first, rows.row_stride());
    batch.mask_stride = rows.mask_stride();
    batch.workspace = workspace.get();
    batch.skip_finished = skip_finished;
    batch.details = details;

    std::vector<sampler_token> tokens(states.size());
    std::vector<sampler_error> row_errors(states.size());
    sampler_error error;
    sampler_status status = SAMPLER_OK;
    {
        const nb::gil_scoped_release unlocked;
        status = sampler_sample_batch(&batch, tokens.data(), row_errors.data(), &error);
    }
    if (status != SAMPLER_OK) {
        report_failures(row_errors, error, errors);
    }
    return tokens;
}

// In both, the tuple keeps the samplers alive, whatever another thread does to the caller's list.

List<sampler_token> sample_batch(Each<Sampler> samplers, nb::handle logits, nb::handle mask,
                                 Dtype dtype, float scale, int32_t zero_point, bool skip_finished,
                                 Given<hint::Errors> errors) {
    const std::vector<sampler_token> tokens =
        draw_rows(nb::tuple(samplers), {logits, mask, dtype, nb::none(), scale, zero_point},
                  skip_finished, nullptr, errors);
    return to_list(tokens.data(), tokens.size());
}

List<std::optional<hint::Details>> sample_batch_details(Each<Sampler> iterable, nb::handle logits,
                                                        nb::handle mask, Dtype dtype, float scale,
                                                        int32_t zero_point, bool skip_finished,
                                                        Given<hint::Errors> errors, Integer top,
                                                        Ids score) {
    const nb::tuple samplers(iterable);
    const std::vector<sampler_token> scored = to_tokens(score);
    std::deque<Details> details;
    std::vector<const sampler_details *> reports;
    for (const nb::handle item : samplers) {
        const Sampler &sampler = to_sampler(item);
        details.emplace_back(sampler.get(), to_top_count(top, sampler), scored);
        reports.push_back(&details.back().report);
    }
    const std::vector<sampler_token> tokens =
        draw_rows(samplers, {logits, mask, dtype, nb::none(), scale, zero_point}, skip_finished,
                  reports.data(), errors);
    nb::list results;
    for (size_t at = 0; at < tokens.size(); at++) {
        results.append(tokens[at] < 0 ? nb::none() : details[at].to_python(tokens[at]));
    }
    return results;
}

} // namespace

void define_batch(nb::module_ &module) {
    const auto define = [&module](const char *name, auto function, auto... more) {
        module.def(name, function, "samplers"_a, "logits"_a, nb::kw_only(), "mask"_a = nb::none(),
                   "dtype"_a = nb::none(), "scale"_a = 0.0F, "zero_point"_a = 0,
                   "skip_finished"_a = false, "errors"_a = nb::none(), more...);
    };
    define(
        "sample_batch", sample_batch,
        "Draws a token from each row, without the GIL. The mask has one row, or one for each.\n\n"
        "A row that fails raises its error, unless `errors` is given: then its token is -1, and\n"
        "its error is put there under its index. With `skip_finished`, a finished sampler gets "
        "-1.");
    define("sample_batch_details", sample_batch_details, "top"_a = 0, "score"_a = nb::tuple(),
           "As sample_batch, with each row's details, and None for -1.");
}

} // namespace binding
