#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/core/channel_state.h"
#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/control_flow/variables.h"

namespace paddle_ops {
namespace {

// What crosses the channel for `x`. A tensor shares its elements; a scalar
// channel takes the one element of a tensor of its dtype.
Variable Outgoing(const Variable& x, VarKind kind) {
  const auto* tensor = x.GetIf<Tensor>();
  if (tensor == nullptr || !IsScalar(kind)) return x;
  Require(tensor->numel() == 1 &&
              static_cast<int>(tensor->dtype()) == static_cast<int>(kind),
          "cannot send ", x, " on a channel of ", kind);
  return VisitDType(tensor->dtype(), [&]<class T>(T) {
    if constexpr (kKindOf<T> != VarKind::kNone)
      return Variable(*tensor->ToHost().data<T>());
    return Variable();
  });
}

void StoreIncoming(ScopeContext& c, Output out, Variable value) {
  if (!IsScalar(value.kind())) {
    c.Set(out, std::move(value));
    return;
  }
  VisitDType(static_cast<DType>(value.kind()), [&]<class T>(T) {
    if constexpr (kKindOf<T> != VarKind::kNone)
      WriteScalar(c, out, value.Get<T>());
  });
}

struct ChannelCreate {
  Output out;
  int64_t data_type = static_cast<int64_t>(VarKind::kTensor);
  int64_t capacity = 0;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("data_type", data_type).Required();
    s.Attr("capacity", capacity);
  }
  Channel Create() const {
    return Channel(ChannelState::ElementKindFromNumber(data_type), capacity);
  }
  // A bad attribute is refused when the program loads.
  void Bind(BindContext& /*c*/) const { Create(); }
  void Run(ScopeContext& c) const { c.Set(out, Create()); }
};

struct ChannelSend {
  Input channel;
  Input x;

  void Describe(Schema& s) {
    s.In("Channel", channel);
    s.In("X", x);
  }
  void Run(ScopeContext& c) const {
    const VarKind kind = c.Get<Channel>(channel).element_kind();
    Variable value = Outgoing(c.Read(x), kind);
    ChannelState::Of(c.Get<Channel>(channel)).Send(value, &c.wait_context());
  }
};

struct ChannelRecv {
  Input channel;
  Output out;
  Output status;

  void Describe(Schema& s) {
    s.In("Channel", channel);
    s.Out("Out", out).Optional();
    s.Out("Status", status).Optional();
  }
  void Run(ScopeContext& c) const {
    Variable value;
    const bool received = ChannelState::Of(c.Get<Channel>(channel))
                              .Receive(value, &c.wait_context());
    if (received) StoreIncoming(c, out, std::move(value));
    WriteScalar(c, status, received);
  }
};

struct ChannelClose {
  Input channel;

  void Describe(Schema& s) { s.In("Channel", channel); }
  void Run(ScopeContext& c) const { c.Get<Channel>(channel).Close(); }
};

struct Go {
  SubBlock body;

  void Describe(Schema& s) {
    s.Unused({"X"});
    s.Block("sub_block", body).Concurrent();
  }
  void Run(ScopeContext& c) const { c.Spawn(body, {}); }
};

struct Select {
  struct Case {
    int32_t index = 0;
    Input channel;
    Input sent;  // Connected only for a send.
    Output received;
  };

  Strings case_texts;
  SubBlock body;
  std::vector<Case> cases;
  std::optional<int32_t> default_index;
  Output chosen;

  void Describe(Schema& s) {
    s.Unused({"X", "case_to_execute"});
    s.Attr("cases", case_texts).Required();
    s.Block("sub_block", body);
  }
  void Bind(BindContext& c) {
    Require(!c.desc().Input("case_to_execute").empty(),
            "input 'case_to_execute' is missing");
    chosen = c.AddOutput("case_to_execute", c.desc().Input("case_to_execute"));
    for (const std::string& text : case_texts) AddCase(c, text);
  }
  void AddCase(BindContext& c, const std::string& text) {
    Strings fields;
    std::istringstream stream(text);
    for (std::string field; std::getline(stream, field, ',');) {
      if (!field.empty()) fields.push_back(field);
    }
    Case arm;
    const bool is_default = fields.size() >= 2 && fields[1] == "0";
    const bool is_transfer =
        fields.size() == 4 && (fields[1] == "1" || fields[1] == "2");
    const auto has_index = [&] {
      const auto [end, error] = std::from_chars(
          fields[0].data(), fields[0].data() + fields[0].size(), arm.index);
      return error == std::errc() && *end == '\0';
    };
    Require((is_default || is_transfer) && has_index(), "case '", text,
            "' must be index,type,channel,variable, with type 0 for default, 1 "
            "to send or 2 to receive");
    if (is_default) {
      Require(!default_index, "there is more than one default case");
      default_index = arm.index;
      return;
    }
    arm.channel = c.AddInput("Channel", fields[2]);
    if (fields[1] == "1") {
      arm.sent = c.AddInput("X", fields[3]);
    } else {
      arm.received = c.AddOutput("Out", fields[3]);
    }
    cases.push_back(arm);
  }

  int32_t Choose(ScopeContext& c) const {
    thread_local std::minstd_rand random(static_cast<uint32_t>(
        std::chrono::steady_clock::now().time_since_epoch().count()));
    std::vector<Case> order = cases;
    std::shuffle(order.begin(), order.end(), random);
    std::vector<Channel> channels;
    std::vector<Variable> values(order.size());
    std::vector<SelectCase> arms;
    for (size_t i = 0; i < order.size(); ++i) {
      ChannelState& state = ChannelState::Of(channels.emplace_back(
          ChannelState::ObserverHandle(c.Get<Channel>(order[i].channel))));
      if (order[i].sent)
        values[i] = Outgoing(c.Read(order[i].sent), state.element_kind());
      arms.push_back({&state, static_cast<bool>(order[i].sent), &values[i]});
    }
    const int arm =
        ChannelState::Select(arms, !default_index, &c.wait_context());
    if (arm == ChannelState::kNoCase) return *default_index;
    if (order[arm].received)
      StoreIncoming(c, order[arm].received, std::move(values[arm]));
    return order[arm].index;
  }
  void Run(ScopeContext& c) const {
    WriteScalar(c, chosen, Choose(c));
    c.RunBlock(body);
  }
};

}  // namespace

void RegisterChannel(OpRegistry& r) {
  r.Add(OpDef<ChannelCreate>("channel_create",
                             "Puts a new channel of element kind data_type in "
                             "Out. Capacity 0 is a rendezvous.")
            .SideEffects());
  r.Add(OpDef<ChannelSend>("channel_send",
                           "Sends X, waiting for room or a receiver. A closed "
                           "channel is an error.")
            .SideEffects());
  r.Add(OpDef<ChannelRecv>("channel_recv",
                           "Waits for a value. Once the channel is closed and "
                           "drained, Status is false and Out is left alone.")
            .SideEffects());
  r.Add(
      OpDef<ChannelClose>("channel_close", "Closes the channel, if it is open.")
          .SideEffects());
  r.Add(OpDef<Go>("go", "Starts sub_block as a task, and goes on at once.")
            .SideEffects());
  r.Add(OpDef<Select>("select",
                      "Does one send or receive that can proceed, writes its "
                      "index to case_to_execute, and runs sub_block.")
            .SideEffects());
}

}  // namespace paddle_ops
