# Builds the C++ core and its checks, for tools/portability.sh. Run it from the top folder.
core := $(filter-out src/bind/% src/RcppExports.cpp,$(shell find src -name '*.cpp'))
objects = $(patsubst %.cpp,$(OUT)/%.o,$(1))

$(OUT)/check.exe: $(call objects,$(core) $(wildcard tools/portability/*.cpp))
	$(CXX) $(CXXFLAGS) -pthread $^ -o $@ $(LDFLAGS)

$(OUT)/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=gnu++17 -O2 -DNDEBUG -Wall -pthread -Isrc $(INCLUDES) $(CXXFLAGS) -c $< -o $@

# The bindings need R to link, so they are only compiled.
bindings: $(call objects,src/RcppExports.cpp $(wildcard src/bind/*.cpp))
