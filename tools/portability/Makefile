# Builds the C++ core and its checks, for tools/portability.sh. Run it from the top folder.
core := $(filter-out src/unit_bind.cpp,$(wildcard src/unit_*.cpp src/formula/kernels_*.cpp))
LEVEL ?= -O2
objects = $(patsubst %.cpp,$(OUT)/%.o,$(1))

$(OUT)/check.exe: $(call objects,$(core) $(wildcard tools/portability/*.cpp))
	$(CXX) $(CXXFLAGS) -pthread $^ -o $@ $(LDFLAGS)

$(OUT)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=gnu++17 $(LEVEL) -DNDEBUG -Wall -pthread -Isrc $(INCLUDES) $(CXXFLAGS) -c $< -o $@

# The kernels differ most between systems, so they are always compiled as R would compile them.
$(OUT)/src/formula/kernels_%.o: LEVEL := -O2

# The bindings need R to link, so they are only compiled.
bindings: $(call objects,src/RcppExports.cpp src/unit_bind.cpp)
