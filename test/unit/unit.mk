# The core without a server, under the address and undefined-behaviour sanitizers.
# fake_http.c stands in for the network.
CORE_SOURCES = $(filter-out src/pg/% $(CURL_OBJS:.o=.c) %/without_curl.c,$(ALL_OBJS:.o=.c))
UNIT_SOURCES = $(CORE_SOURCES) $(wildcard test/unit/*.c)
UNIT_OBJECTS = $(patsubst %.c,build/unit/%.o,$(UNIT_SOURCES))
UNIT_FLAGS = -std=gnu11 -g -O1 -fno-strict-aliasing -fsanitize=address,undefined \
	-fno-sanitize-recover=all

build/unit/%.o: %.c | check-libraries
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) $(WARNINGS) $(SOURCE_FLAGS) -MMD -MP -c $< -o $@

build/unit/run: $(UNIT_OBJECTS)
	$(CC) $(UNIT_FLAGS) $^ -o $@ $(SHLIB_LINK)

.PHONY: unit-test
unit-test: build/unit/run
	build/unit/run

-include $(UNIT_OBJECTS:.o=.d)
