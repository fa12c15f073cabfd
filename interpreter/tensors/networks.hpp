#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "interpreter/interpreter.hpp"
#include "interpreter/values/losses.hpp"

/// Which networks have run on known shapes.
namespace tsensor {

/// The name of the method that calling the layer runs; empty if `type` is no layer. Each library
/// names its own, and under a base that is not known it is PyTorch's.
Name entry_name(const Class& type);
/// What has been learned of the shape of a tensor, or of an Unknown that was taken for one.
Shape learned_shape(Interpreter& in, const Value& value);

/// The thread's log while it lives, which is within the life of one evaluator.
class NetworkLog {
 public:
  /// A call on shapes that were not known. It is kept only while losses are traced.
  struct BlindCall {
    LossId loss = 0;
    /// The user's argument that the input came from; its node is null if there is none.
    Place argument;
    /// What the network required of it.
    Shape shape;
  };
  /// A class of the user's, or a library's network with the call that builds it.
  struct Network {
    Ref<Class> type;
    /// The body of the class, or that call.
    Place place;
    /// Whether the program builds it, and not only the checker.
    bool is_built = false;
  };

  NetworkLog() : outer_(std::exchange(current_, this)) {}
  NetworkLog(const NetworkLog&) = delete;
  NetworkLog& operator=(const NetworkLog&) = delete;
  ~NetworkLog() { current_ = outer_; }

  static NetworkLog* current() { return current_; }
  static bool is_users(const Class& type);

  void note_built(Interpreter& in, const Instance& object);

  /// Whether `layer` is a library's network that has yet to run on known shapes. A call that is
  /// given one is not the same as a call that was given its twin.
  bool awaits(const Instance& layer) const;
  /// Those that have not run on known shapes, and are no part of another.
  std::vector<Network> unchecked() const;
  /// The places of those that have, and of the parts.
  std::vector<Place> covered() const;
  /// Null if it was not called at all.
  const BlindCall* blind_call_of(const Network& network) const;

 private:
  friend class LayerRun;
  struct Record {
    Place place;
    bool has_run = false;
    bool is_part = false;
    BlindCall blind;
  };

  Record& record_at(Place place);
  /// For a library's layer, also the class of the user's that built it and may be used in pieces.
  std::vector<Record*> records_of(const Instance& layer);
  bool is_covered(const Network& network) const;

  static inline thread_local NetworkLog* current_ = nullptr;
  NetworkLog* outer_;
  std::vector<Network> networks_;
  std::unordered_set<const Node*> listed_;
  std::unordered_map<const Node*, Record> records_;
  std::vector<const Instance*> running_;
};

/// The scope of a call that may be a layer's.
class LayerRun {
 public:
  /// A call of an object. One of the user's classes is left to its method.
  LayerRun(Interpreter& in, const Value& callee, std::span<const Value> inputs);
  /// The run of a function whose arguments are in `frame`.
  LayerRun(Interpreter& in, const Frame& frame);
  LayerRun(const LayerRun&) = delete;
  LayerRun& operator=(const LayerRun&) = delete;
  ~LayerRun() {
    if (is_running_) NetworkLog::current()->running_.pop_back();
  }

  /// Call when it has returned.
  void finish() {
    if (blind_ != nullptr) blind_->shape = learned_shape(in_, input_);
  }
  /// For a network that is built from its inputs, as one of Keras's is.
  static void note_connected(Interpreter& in, const Value& network, const Value& inputs);

 private:
  explicit LayerRun(Interpreter& in) : in_(in) {}
  void start(const Instance& layer, std::span<const Value> inputs, bool is_entry);

  Interpreter& in_;
  bool is_running_ = false;
  NetworkLog::BlindCall* blind_ = nullptr;
  Value input_;
};

}  // namespace tsensor
