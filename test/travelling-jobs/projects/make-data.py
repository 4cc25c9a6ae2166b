import gzip
import random

random.seed(1)
genome = "".join(random.choices("ACGT", k=40_000))
with open("/scratch/ada/ref/genome.fa", "w") as fasta:
    fasta.write(">chr1\n" + "".join(genome[at : at + 80] + "\n" for at in range(0, len(genome), 80)))

for sample in open("genomics/samples.txt").read().split():
    starts = [random.randrange(len(genome) - 300) for _ in range(400)]
    forward = [genome[at : at + 100] for at in starts]
    reverse = [genome[at + 200 : at + 300][::-1].translate(str.maketrans("ACGT", "TGCA")) for at in starts]
    for mate, reads in enumerate([forward, reverse], 1):
        with gzip.open(f"/scratch/ada/reads/{sample}_{mate}.fq.gz", "wt") as fastq:
            fastq.writelines(f"@r{at}\n{read}\n+\n{'I' * 100}\n" for at, read in enumerate(reads))

with open("/scratch/ada/tables/growth.csv", "w") as table:
    table.write("dose,group,height\n")
    for row in range(300):
        dose = random.uniform(0, 10)
        table.write(f"{dose:.3f},{'abc'[row % 3]},{2 * dose + row % 3 + random.gauss(0, 1):.3f}\n")

words = ["".join(random.choices("aeinrst", k=random.randint(2, 6))) for _ in range(200)]
for number in range(6):
    with open(f"corpus/texts/chapter {number}.txt", "w") as text:
        text.writelines(" ".join(random.choices(words, k=12)) + "\n" for _ in range(200))
