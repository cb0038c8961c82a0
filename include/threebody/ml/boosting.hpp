#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <threebody/ml/checkpoint.hpp>
#include <threebody/ml/training.hpp>
#include <threebody/numerics/outcome.hpp>

namespace threebody::ml {

/// A sum of weak learners: mean + deviation * sum_i scale_i member_i, feature by feature.
template <class Member>
struct Ensemble {
    struct Stage {
        Member member;
        float scale;       ///< the rms of the standardised residual that it was trained on
        double test_loss;  ///< the L1 loss of the ensemble up to here, in the units of the data
    };

    Moments moments;
    std::vector<Stage> stages;

    [[nodiscard]] Index features() const { return moments.mean.size(); }

    /// The sum over the first `members`. evaluate(member, index, add) must call add(first row,
    /// block) with that member's output for each of the `rows` samples.
    template <class Evaluate>
    [[nodiscard]] Rows<> sum(Index rows, Index members, Evaluate evaluate) const {
        Rows<> total = Rows<>::Zero(rows, moments.mean.size());
        for (Index i = 0; i < members; ++i) {
            const Stage& stage = stages[static_cast<std::size_t>(i)];
            evaluate(stage.member, i, [&](Index row, const auto& block) {
                total.middleRows(row, block.rows()) += stage.scale * block;
            });
        }
        moments.restore(total);
        return total;
    }
};

/// Inputs and their targets. An autoencoder has no inputs: each member reads the residual.
struct Examples {
    Rows<> inputs;
    Rows<> targets;
};

/// Gradient boosting, Algorithm 3: each member learns what the earlier ones left.
///
/// The residual is rescaled to unit rms before each member. The paper does not say so, but without
/// it the KL term of a VAE outweighs the small residual, and the later members collapse.
///
/// A Member has `Options` with a `scaling`, `train(inputs, targets, options, random, progress)` and
/// `predict(inputs, take)`.
template <class Member>
class Booster {
public:
    /// `start` is empty, or an earlier state of the same run, from which it goes on to the same
    /// bits.
    Booster(Examples training, Examples test, const typename Member::Options& options,
            Random random, Ensemble<Member> start = {})
        : training_(std::move(training)),
          test_(std::move(test)),
          options_(options),
          random_(random) {
        const Rows<>& targets = training_.targets;
        numerics::require(targets.rows() >= 2 && test_.targets.rows() >= 1 &&
                              targets.cols() == test_.targets.cols(),
                          "Booster: it needs two training rows and one test row, of equal length");
        for (const Examples* set : {&training_, &test_}) {
            numerics::require(set->targets.allFinite() && set->inputs.allFinite(),
                              "Booster: the data must be finite");
            numerics::require(set->inputs.size() == 0 || set->inputs.rows() == set->targets.rows(),
                              "Booster: each input needs one target");
        }
        numerics::require(start.stages.empty() || start.features() == targets.cols(),
                          "Booster: the ensemble to start from does not fit the data");
        ensemble_.moments = column_moments(targets);
        if (options.scaling == Scaling::common)
            ensemble_.moments.deviation = ensemble_.moments.deviation.cwiseSign();
        for (Examples* set : {&training_, &test_}) ensemble_.moments.standardise(set->targets);
        for (auto& stage : start.stages) adopt(std::move(stage.member), rescale());
    }

    /// Trains one more member. Throws NotConverged if its training diverges.
    void add_member(const Progress& progress = {}) {
        const float scale = rescale();
        adopt(Member::train(inputs(training_), training_.targets, options_,
                            random_.stream(ensemble_.stages.size()), progress),
              scale);
    }

    [[nodiscard]] const Ensemble<Member>& ensemble() const { return ensemble_; }

private:
    static const Rows<>& inputs(const Examples& set) {
        return set.inputs.size() > 0 ? set.inputs : set.targets;
    }

    float rescale() {
        double squares = 0;
        for (Index i = 0; i < training_.targets.rows(); ++i)
            squares += training_.targets.row(i).squaredNorm();
        const auto rms =
            static_cast<float>(std::sqrt(squares / static_cast<double>(training_.targets.size())));
        if (rms > 0) {
            for (Examples* set : {&training_, &test_}) set->targets /= rms;
        }
        return rms * (ensemble_.stages.empty() ? 1 : ensemble_.stages.back().scale);
    }

    void adopt(Member member, float scale) {
        for (Examples* set : {&training_, &test_}) {
            member.predict(inputs(*set), [&](Index row, const auto& block) {
                set->targets.middleRows(row, block.rows()) -= block;
            });
        }
        double sum = 0;
        for (Index i = 0; i < test_.targets.rows(); ++i)
            sum += test_.targets.row(i).cwiseAbs().dot(ensemble_.moments.deviation);
        const double loss = scale * sum / static_cast<double>(test_.targets.size());
        if (!std::isfinite(loss)) throw NotConverged("Booster: the training of a member diverged");
        ensemble_.stages.push_back({std::move(member), scale, loss});
    }

    Examples training_;
    Examples test_;
    typename Member::Options options_;
    Random random_;
    Ensemble<Member> ensemble_;
};

/// Boosts until there are so many members. A step of the checkpoint is one member.
template <class Member>
[[nodiscard]] Ensemble<Member> train_ensemble(Examples training, Examples test,
                                              const typename Member::Options& options, int members,
                                              const Random& random,
                                              Checkpoint<Ensemble<Member>> checkpoint = {},
                                              const Progress& progress = {}) {
    const auto first = static_cast<int>(checkpoint.start.stages.size());
    numerics::require(members >= 1 && first <= members,
                      "train_ensemble: it needs a member, and no fewer than its checkpoint has");
    Booster<Member> booster(std::move(training), std::move(test), options, random,
                            std::move(checkpoint.start));
    for (int done = first; done < members; ++done) {
        const double share = 1.0 / members;
        booster.add_member(numerics::stage_of(progress, done * share, (done + 1) * share));
        if (checkpoint.save) checkpoint.save(booster.ensemble());
    }
    numerics::report(progress, 1);
    return booster.ensemble();
}

}  // namespace threebody::ml
