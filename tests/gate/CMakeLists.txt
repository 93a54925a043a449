redtune_test(gate_tests SOURCES *.cpp LIBRARIES redtune_tuner)
