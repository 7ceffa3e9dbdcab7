// CTC prefix beam search over one sequence, pruned as TensorFlow prunes it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace opwright::ctc {

template <class Real>
class PrefixBeam {
 public:
  // The last class is the blank.
  PrefixBeam(int64_t width, int64_t classes)
      : width_(width), blank_(static_cast<int32_t>(classes - 1)), child_by_label_(classes, kNone) {}

  void Restart() {
    prefixes_.assign(1, {kNone, kNone, kNone, kNone, 0});
    beam_.assign(1, {0, 0, kImpossible, 0, kNone, kNone});
  }

  // Takes one frame of log-probabilities.
  void Step(const Real* frame) {
    previous_ = beam_;
    heap_.clear();
    Carry(frame);
    for (int32_t source = 0; source < static_cast<int32_t>(previous_.size()); ++source) {
      if (Admits(previous_[source].total)) Extend(source, frame);
    }
    Settle();
  }

  // Paths are numbered from the most probable.
  int64_t size() const { return static_cast<int64_t>(beam_.size()); }
  Real LogProbability(int64_t path) const { return beam_[path].total; }

  std::vector<int32_t> Labels(int64_t path, bool merge_repeated) const {
    std::vector<int32_t> labels;
    for (int32_t at = beam_[path].prefix; at != 0; at = prefixes_[at].parent)
      labels.push_back(prefixes_[at].label);
    if (merge_repeated) labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    std::reverse(labels.begin(), labels.end());
    return labels;
  }

 private:
  static constexpr int32_t kNone = -1;
  static constexpr Real kImpossible = -std::numeric_limits<Real>::infinity();

  // A node of the tree of label sequences. Only those that survive a frame get one.
  struct Prefix {
    int32_t parent;
    int32_t label;
    int32_t first_child;
    int32_t sibling;
    int32_t path;  // Its place in the beam, if it is there.
  };

  // Log-probabilities of a prefix: in all, ending in a blank, and ending in its last label.
  struct Path {
    Real total;
    Real in_blank;
    Real in_label;
    int32_t prefix;
    // Its first child in the beam and its next sibling there, as places in the beam.
    int32_t first_child;
    int32_t sibling;
  };

  // A path that was carried over (label is kNone), or `source` extended by a label.
  struct Candidate {
    Real total;
    int32_t source;
    int32_t label;
    bool operator<(const Candidate& other) const { return total > other.total; }
  };

  static Real LogSum(Real a, Real b) {
    const Real high = std::max(a, b);
    const Real low = std::min(a, b);
    return low == kImpossible ? high : high + std::log1p(std::exp(low - high));
  }

  Real Threshold() const {
    return static_cast<int64_t>(heap_.size()) < width_ ? kImpossible : heap_.front().total;
  }
  bool Admits(Real total) const { return total > Threshold(); }

  // Repeating a label makes a longer prefix only after a blank.
  Real Before(const Path& path, int32_t label) const {
    return prefixes_[path.prefix].label == label ? path.in_blank : path.total;
  }

  void Carry(const Real* frame) {
    for (int32_t place = 0; place < static_cast<int32_t>(beam_.size()); ++place) {
      Path& path = beam_[place];
      const Prefix& prefix = prefixes_[path.prefix];
      if (prefix.parent != kNone) {
        const int32_t parent = prefixes_[prefix.parent].path;
        if (parent != kNone) {
          path.in_label = LogSum(path.in_label, Before(previous_[parent], prefix.label));
          path.sibling = std::exchange(beam_[parent].first_child, place);
        }
        path.in_label += frame[prefix.label];
      }
      path.in_blank = path.total + frame[blank_];
      path.total = LogSum(path.in_blank, path.in_label);
      heap_.push_back({path.total, place, kNone});
    }
    std::make_heap(heap_.begin(), heap_.end());
  }

  void Admit(const Candidate& candidate) {
    if (static_cast<int64_t>(heap_.size()) == width_) {
      if (heap_.front().label == kNone) beam_[heap_.front().source].total = kImpossible;
      std::pop_heap(heap_.begin(), heap_.end());
      heap_.pop_back();
    }
    heap_.push_back(candidate);
    std::push_heap(heap_.begin(), heap_.end());
  }

  void Extend(int32_t source, const Real* frame) {
    const Path from = previous_[source];
    const auto mark_children = [&](bool set) {
      for (int32_t child = beam_[source].first_child; child != kNone;
           child = beam_[child].sibling) {
        child_by_label_[prefixes_[beam_[child].prefix].label] = set ? child : kNone;
      }
    };
    mark_children(true);
    Real threshold = Threshold();
    for (int32_t label = 0; label < blank_; ++label) {
      const int32_t child = child_by_label_[label];
      if (child != kNone) {
        // A child that has been pushed out by now is not extended in its turn.
        if (beam_[child].total == kImpossible) previous_[child].total = kImpossible;
      } else if (frame[label] + from.total > threshold) {
        const Real total = frame[label] + Before(from, label);
        if (total > threshold) Admit({total, source, label});
        threshold = Threshold();
      }
    }
    mark_children(false);
  }

  int32_t ChildOf(int32_t parent, int32_t label) {
    int32_t child = prefixes_[parent].first_child;
    while (child != kNone && prefixes_[child].label != label) child = prefixes_[child].sibling;
    if (child != kNone) return child;
    child = static_cast<int32_t>(prefixes_.size());
    prefixes_.push_back({parent, label, kNone, prefixes_[parent].first_child, kNone});
    return prefixes_[parent].first_child = child;
  }

  // Makes the candidates the beam, most probable first.
  void Settle() {
    std::sort(heap_.begin(), heap_.end());
    previous_.swap(beam_);
    beam_.clear();
    for (const Path& path : previous_) prefixes_[path.prefix].path = kNone;
    for (const Candidate& candidate : heap_) {
      Path path = previous_[candidate.source];
      if (candidate.label != kNone) {
        path = {candidate.total, kImpossible,
                candidate.total, ChildOf(path.prefix, candidate.label),
                kNone,           kNone};
      }
      path.first_child = path.sibling = kNone;
      prefixes_[path.prefix].path = static_cast<int32_t>(beam_.size());
      beam_.push_back(path);
    }
  }

  int64_t width_;
  int32_t blank_;
  std::vector<Prefix> prefixes_;
  std::vector<Path> beam_;
  std::vector<Path> previous_;
  // The least probable candidate is on top.
  std::vector<Candidate> heap_;
  std::vector<int32_t> child_by_label_;
};

}  // namespace opwright::ctc
