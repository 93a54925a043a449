// Refuses an operator with a *slip*: a member that is almost right. Optional members are found by trying to
// call them, so one with the wrong signature would be ignored, and C++ would silently truncate a state of the
// wrong type.
#pragma once

#include "redtune/operator_probes.hpp"

namespace redtune::detail {

// Whether Op has a member of this name, of any signature or access: if so, the name is ambiguous in a class
// that also derives from Names. A final class shows only members that are not overloaded.
struct Names {
  int identity, lift, combine, finish, lift_pack, finalize, finalise, Finish;
};
struct NoNames {};
template <class Op>
struct BesideNames : Either<__is_final(Op), NoNames, Op>, Names {};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REDTUNE_DECLARES(member)                  \
  template <class Op>                             \
  using Address_##member = decltype(&Op::member); \
  template <class Op>                             \
  inline constexpr bool declares_##member =       \
      has<Address_##member, Op> || !has<Address_##member, BesideNames<Op>>;
// NOLINTEND(bugprone-macro-parentheses)
REDTUNE_DECLARES(identity)
REDTUNE_DECLARES(lift)
REDTUNE_DECLARES(combine)
REDTUNE_DECLARES(finish)
REDTUNE_DECLARES(lift_pack)
REDTUNE_DECLARES(finalize)
REDTUNE_DECLARES(finalise)
REDTUNE_DECLARES(Finish)
#undef REDTUNE_DECLARES

// The class that declares a member function, and its first parameter. Both are void where they are not known.
template <class Class = void, class First = void>
struct Signature {
  using Owner = Class;
  using Parameter = First;
};

template <class T>
__host__ __device__ T plain(const T&);
template <class R, class Class, class First, class... Rest>
__host__ __device__ Signature<Class, decltype(plain(value_of<First>()))> signature(R (Class::*)(First,
                                                                                                Rest...));
template <class R, class Class, class First, class... Rest>
__host__ __device__ Signature<Class, decltype(plain(value_of<First>()))> signature(R (Class::*)(First,
                                                                                                Rest...)
                                                                                       const);
template <class R, class First, class... Rest>
__host__ __device__ Signature<void, decltype(plain(value_of<First>()))> signature(R (*)(First, Rest...));

template <class T>
using WidestPack = Pack<T, vector_bytes / sizeof(T)>;

// Each tries one way to name a member of Op for elements T.
namespace spelling {
template <class Op, class T>
using Lift = decltype(signature(&Op::lift));
template <class Op, class T>
using LiftOfT = decltype(signature(&Op::template lift<T>));
template <class Op, class T>
using Combine = decltype(signature(&Op::combine));
template <class Op, class T>
using Finish = decltype(signature(&Op::finish));
template <class Op, class T>
using LiftPack = decltype(signature(&Op::lift_pack));
template <class Op, class T>
using LiftPackOfN = decltype(signature(&Op::template lift_pack<vector_bytes / sizeof(T)>));
template <class Op, class T>
using LiftPackOfTN = decltype(signature(&Op::template lift_pack<T, vector_bytes / sizeof(T)>));
template <class Op, class T>
using Neutral = decltype(signature(&Op::neutral_after));
template <class Op, class T>
using StartOfAccumulator = decltype(signature(&probe::Accumulator<Op>::start));
template <class Op, class T>
using StartOfRunning = decltype(signature(&Op::Running::start));
}  // namespace spelling

// The signature by the first spelling that compiles.
template <class Op, class T, template <class, class> class First, template <class, class> class... Rest>
REDTUNE_INLINE auto find_signature() {
  if constexpr (has<First, Op, T>) {
    return First<Op, T>{};
  } else if constexpr (sizeof...(Rest) > 0) {
    return find_signature<Op, T, Rest...>();
  } else {
    return Signature<>{};
  }
}

// A class and no alias, since as C++20 nvcc 12.4 takes the decltype for one of the standard library's.
template <class Op, class T, template <class, class> class... Spellings>
struct FoundSignature : decltype(find_signature<Op, T, Spellings...>()) {};

template <class Number>
using Remainder = decltype(value_of<Number>() % 1);
template <class Number>
inline constexpr bool is_integer = !__is_class(Number) && !__is_enum(Number) && has<Remainder, Number>;

// Whether converting a number drops its fraction, its high bits or its precision.
template <class From, class To>
REDTUNE_INLINE constexpr bool truncates() {
  if constexpr (is_float<From> && is_integer<To>) {
    return true;
  } else if constexpr ((is_float<From> && is_float<To>) || (is_integer<From> && is_integer<To>)) {
    return sizeof(From) > sizeof(To);
  } else {
    return false;
  }
}

// As `truncates`, but allows the promotions that an `auto` return type picks up from an expression.
template <class Returned, class State>
inline constexpr bool return_truncates =
    truncates<Returned, State>() && !is_float<State> && !is_same<Returned, int> && !is_same<Returned, u32>;

template <class Derived, class Base>
REDTUNE_INLINE constexpr bool derives() {
  if constexpr (__is_class(Derived) && __is_class(Base)) {
    return __is_base_of(Base, Derived) && !is_same<Base, Derived>;
  } else {
    return false;
  }
}

template <class State>
__host__ __device__ void take(State);

template <class Op, class T>
using Lifted = decltype(value_of<Op&>().lift(value_of<T&>()));
template <class Op, class T>
using IndexLifted = decltype(value_of<Op&>().lift(value_of<T>(), i64{}));
template <class Op, class T>
using PackLifted = decltype(value_of<Op&>().lift_pack(value_of<WidestPack<T>>()));
template <class Op, class T>
using PackIndexLifted = decltype(value_of<Op&>().lift_pack(value_of<WidestPack<T>>(), i64{}));
template <class Op, class State>
using Combined = decltype(value_of<Op&>().combine(value_of<State>(), value_of<State>()));
template <class Returned, class State>
using Converts = decltype(take<State>(value_of<Returned>()));
template <class Op>
using OrderFreeOfObject = decltype(value_of<Op>().*(&Op::order_free));

// Whether the call compiles on a const operator, and returns what the state can hold.
template <template <class, class> class Call, class Op, class Argument>
REDTUNE_INLINE constexpr bool returns_state() {
  if constexpr (has<Call, const Op, Argument>) {
    using Returned = decltype(plain(value_of<Call<const Op, Argument>>()));
    return has<Converts, Returned, StateOf<Op>> && !return_truncates<Returned, StateOf<Op>>;
  } else {
    return false;
  }
}

enum class Slip {
  none,
  identity,
  lift,
  combine,
  finish,
  finish_name,
  lift_pack,
  state_type,
  element_type,
  inherited,
  order_free,
  members_beside_for,
  data_beside_for,
};

template <class Op, class T>
REDTUNE_INLINE constexpr Slip slip_in_members() {
  using State = StateOf<Op>;
  using namespace spelling;
  using OfLift = FoundSignature<Op, T, Lift, LiftOfT>;
  using OfCombine = FoundSignature<Op, T, spelling::Combine>;
  using OfFinish = FoundSignature<Op, T, spelling::Finish>;
  using Element = typename OfLift::Parameter;
  using Operand = typename OfCombine::Parameter;
  constexpr bool indexed = has<IndexLifted, Op, T>;
  constexpr bool packs = has<PackLifted, Op, T>;

  if (indexed ? !has<IndexLifted, const Op, T> : !has<Lifted, const Op, T>) return Slip::lift;
  if (truncates<State, Operand>() || truncates<Operand, State>()) return Slip::state_type;
  if (!has<Combined, const Op, State>) return Slip::combine;
  if (!returns_state<Combined, Op, State>() || truncates<State, typename OfFinish::Parameter>() ||
      !(indexed ? returns_state<IndexLifted, Op, T>() : returns_state<Lifted, Op, T>())) {
    return Slip::state_type;
  }
  if (is_integer<Element> && !is_same<Element, bool> && truncates<T, Element>()) return Slip::element_type;
  if (!has<probe::Finish, Op>) {
    if (declares_finish<Op>) return Slip::finish;
    if (declares_finalize<Op> || declares_finalise<Op> || declares_Finish<Op>) return Slip::finish_name;
  }
  if (packs ? !returns_state<PackLifted, Op, T>() : has<PackIndexLifted, Op, T>) return Slip::lift_pack;
  if (has<OrderFreeOfObject, Op>) return Slip::order_free;

  // A base's fast paths call its own lift and combine, not those that hide them.
  using LiftPackOwner = typename FoundSignature<Op, T, LiftPack, LiftPackOfN, LiftPackOfTN>::Owner;
  using NeutralOwner = typename FoundSignature<Op, T, Neutral>::Owner;
  using AccumulatorOwner = typename FoundSignature<Op, T, StartOfAccumulator>::Parameter;
  using RunningOwner = typename FoundSignature<Op, T, StartOfRunning>::Parameter;
  using LiftOwner = typename OfLift::Owner;
  using CombineOwner = typename OfCombine::Owner;
  const bool hides = derives<LiftOwner, LiftPackOwner>() || derives<LiftOwner, NeutralOwner>() ||
                     derives<LiftOwner, AccumulatorOwner>() || derives<CombineOwner, LiftPackOwner>() ||
                     derives<CombineOwner, AccumulatorOwner>() || derives<CombineOwner, RunningOwner>();
  return hides ? Slip::inherited : Slip::none;
}

template <class Op, class T>
REDTUNE_INLINE constexpr Slip slip_in() {
  if constexpr (has<probe::For, Op, T>) {
    if (declares_identity<Op> || declares_lift<Op> || declares_combine<Op> || declares_finish<Op> ||
        declares_lift_pack<Op>) {
      return Slip::members_beside_for;
    }
    return __is_empty(Op) ? slip_in<probe::For<Op, T>, T>() : Slip::data_beside_for;
  } else if constexpr (has<StateOf, Op>) {
    return slip_in_members<Op, T>();
  } else {
    return Slip::identity;
  }
}

// Takes the place of a refused operator, so that no other error follows the one that names the slip.
template <class Op, Slip S>
struct Refused {
  static_assert(S != Slip::identity, "the operator needs `State identity() const`");
  static_assert(S != Slip::lift,
                "the operator needs `State lift(T x) const` or `State lift(T x, i64 index) const`");
  static_assert(S != Slip::combine, "the operator needs `State combine(State a, State b) const`");
  static_assert(S != Slip::finish, "the operator's finish must be `Result finish(State, u64 count) const`");
  static_assert(S != Slip::finish_name, "the operator's last step must be called `finish`");
  static_assert(S != Slip::lift_pack, "the operator's lift_pack must be `State lift_pack(Pack<T, N>) const`");
  static_assert(S != Slip::state_type,
                "the state is the type that identity() returns, and lift, combine or finish has another");
  static_assert(S != Slip::element_type, "the operator's lift takes an integer that cannot hold an element");
  static_assert(
      S != Slip::inherited,
      "the operator hides its base's lift or combine, which the base's fast paths would go on using");
  static_assert(S != Slip::order_free, "the operator's order_free must be static constexpr");
  static_assert(
      S != Slip::members_beside_for,
      "the operator has or inherits For<T>, so its own identity, lift, combine or finish would be ignored");
  static_assert(S != Slip::data_beside_for,
                "the operator's data would not reach its For<T>: make lift a template in its place");

  REDTUNE_INLINE int identity() const { return 0; }
  template <class T>
  REDTUNE_INLINE int lift(T /*x*/) const {
    return 0;
  }
  REDTUNE_INLINE int combine(int /*a*/, int /*b*/) const { return 0; }
};

}  // namespace redtune::detail
