# Compile every file, each after those that it requires.
SOURCES := $(wildcard *.v */*.v)
# Loading Coquelicot warns of ambiguous paths in every file.
FLAGS := -q -Q . Exactnet -w -ambiguous-paths

.PHONY: all clean

all: $(SOURCES:.v=.vo)

%.vo: %.v
	coqc $(FLAGS) $<

.depend: $(SOURCES)
	coqdep -Q . Exactnet $^ > $@

clean:
	find . \( -name '*.vo' -o -name '*.vo[ks]' -o -name '*.glob' -o -name '.*.aux' \) -delete
	rm -f .depend .*.cache

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
