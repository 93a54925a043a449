// Which operators are refused, and for what. near_miss_test.py checks what nvcc then prints.
#include <gtest/gtest.h>

#include "redtune/operators.hpp"

namespace redtune::test {
namespace {

using detail::Slip;

template <class Op, class T = float>
constexpr Slip slip = detail::slip_in<Op, T>();

// Only the declarations matter.
struct Plain {
  float identity() const;
  float lift(float x) const;
  float combine(float a, float b) const;
};

struct Packing : Plain {
  float lift(float x) const;
  template <int N>
  float lift_pack(const Pack<float, N>& pack) const;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REDTUNE_EXPECT_SLIP(expected, Name, Base, ...) \
  struct Name : Base {                                 \
    __VA_ARGS__;                                       \
  };                                                   \
  TEST(Slips, Name) { EXPECT_EQ(slip<Name>, Slip::expected); }
// NOLINTEND(bugprone-macro-parentheses)

struct Nothing {};

REDTUNE_EXPECT_SLIP(finish, FinishWithoutCount, Plain, float finish(float) const)
REDTUNE_EXPECT_SLIP(finish, FinishNotConst, Plain, float finish(float, u64))
REDTUNE_EXPECT_SLIP(finish, FinishTemplateWithoutCount, Plain, template <class S> S finish(S) const)
REDTUNE_EXPECT_SLIP(finish, FinishPrivate, Plain, private : float finish(float, u64) const)
REDTUNE_EXPECT_SLIP(finish, FinishByReference, Plain, void finish(float&, u64) const)
REDTUNE_EXPECT_SLIP(finish_name, Finalize, Plain, float finalize(float, u64) const)
REDTUNE_EXPECT_SLIP(state_type, FinishOfInt, Plain, float finish(int, u64) const)
REDTUNE_EXPECT_SLIP(state_type, IdentityIsInt, Plain, int identity() const)
REDTUNE_EXPECT_SLIP(state_type, IdentityIsBool, Plain, bool identity() const)
REDTUNE_EXPECT_SLIP(state_type, CombineOfDoubles, Plain, double combine(double, double) const)
REDTUNE_EXPECT_SLIP(state_type, CombineOfInts, Plain, int combine(int, int) const)
REDTUNE_EXPECT_SLIP(state_type, IdentityIsIntBesideTemplate, Plain, int identity() const;
                    template <class S> S combine(S, S) const)
REDTUNE_EXPECT_SLIP(state_type, IndexDoesNotFit, Nothing, int identity() const; i64 lift(float, i64) const;
                    int combine(int, int) const)
REDTUNE_EXPECT_SLIP(identity, IdentityNotConst, Plain, float identity())
REDTUNE_EXPECT_SLIP(lift, LiftNotConst, Plain, float lift(float))
REDTUNE_EXPECT_SLIP(lift, IndexedLiftNotConst, Plain, float lift(float) const; float lift(float, i64))
REDTUNE_EXPECT_SLIP(element_type, LiftOfInt, Plain, float lift(int) const)
REDTUNE_EXPECT_SLIP(combine, CombineNotConst, Plain, float combine(float, float))
REDTUNE_EXPECT_SLIP(lift_pack, LiftPackNotConst, Plain, float lift_pack(Pack<float, 4>))
REDTUNE_EXPECT_SLIP(order_free, OrderFreeNotStatic, Plain, bool order_free)
REDTUNE_EXPECT_SLIP(inherited, HidesLiftOfAPackingBase, Packing, float lift(float) const)
REDTUNE_EXPECT_SLIP(inherited, HidesCombineOfAPackingBase, Packing, float combine(float, float) const)
REDTUNE_EXPECT_SLIP(inherited, HidesLiftOfAnAccumulator, VarOf<float>, Moments lift(float) const)
REDTUNE_EXPECT_SLIP(members_beside_for, HidesLiftOfMax, Max, float lift(float) const)
REDTUNE_EXPECT_SLIP(members_beside_for, AddsFinishToSum, Sum, float finish(float, u64) const)
REDTUNE_EXPECT_SLIP(data_beside_for, HasDataAndFor, Nothing, float limit; template <class> using For = Plain)
REDTUNE_EXPECT_SLIP(finish, HasASlipInsideFor, Nothing, template <class> using For = FinishNotConst)

REDTUNE_EXPECT_SLIP(none, AddsFinish, Packing, double finish(const float&, int) const noexcept)
REDTUNE_EXPECT_SLIP(none, HidesLiftOfAPlainBase, Plain, float limit; float lift(float) const)
REDTUNE_EXPECT_SLIP(none, RenamesMax, Max, static constexpr const char* name = "RenamesMax")
REDTUNE_EXPECT_SLIP(none, HasStaticMembers, Nothing, static u64 identity(); static bool lift(float);
                    static u64 combine(u64, u64); static constexpr bool order_free = true)
REDTUNE_EXPECT_SLIP(none, IsPromoted, Nothing, short identity() const; int lift(float) const;
                    int combine(short, short) const)
REDTUNE_EXPECT_SLIP(none, PacksOnlyBytes, Plain, float lift_pack(Pack<unsigned char, 16>) const)

struct Final final : Plain {
  float finish(float state) const;
};

TEST(Slips, AreFoundInAFinalClass) { EXPECT_EQ(slip<Final>, Slip::finish); }

}  // namespace
}  // namespace redtune::test
