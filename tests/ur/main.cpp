#include "support/session.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new capstan::ur_test::Session);
  return RUN_ALL_TESTS();
}
