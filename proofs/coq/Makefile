# Compile every file, each after those that it requires.
SOURCES := $(sort $(wildcard *.v */*.v) Exported/Vocabulary.v)
# Loading Coquelicot warns of ambiguous paths in every file.
FLAGS := -q -Q . Exactnet -w -ambiguous-paths

.PHONY: all clean

all: $(SOURCES:.v=.vo)

%.vo: %.v
	coqc $(FLAGS) $<

Exported/Vocabulary.v: ../../exactnet/coq/checker/Vocabulary.v
	cp $< $@

.depend: $(SOURCES)
	coqdep -Q . Exactnet $^ > $@

clean:
	find . \( -name '*.vo' -o -name '*.vo[ks]' -o -name '*.glob' -o -name '.*.aux' \) -delete
	rm -f Exported/Vocabulary.v .depend .*.cache

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
