include config.sh
SAMPLES := $(shell cat samples.txt)

results/idxstats.tsv: $(SAMPLES:%=results/idxstats/%.tsv)
	cat $^ >$@

results/idxstats/%.tsv: $(BAMS)/%.bam
	@mkdir -p $(@D)
	samtools idxstats $< >$@
