"""What labs call the columns that are not measurements."""

import re

_PUNCTUATION = re.compile(r"[\W_]")


class Names:
    """Headings of one meaning. Case, spaces and punctuation do not count."""

    def __init__(self, pattern: str) -> None:
        self._source, self._pattern = pattern, re.compile(pattern)

    def __contains__(self, heading: str) -> bool:
        plain = heading.casefold()
        return self._pattern.fullmatch(plain if plain.isalnum() else _PUNCTUATION.sub("", plain)) is not None

    def __or__(self, other: "Names") -> "Names":
        return Names(f"{self._source}|{other._source}")


_ID = "(id|ids|name|names|no|number|code|identifier)?"
_ENDPOINT = "(os|dfs|pfs|rfs|dss|efs|dmfs|pfi|dfi)"

LABEL = Names("(class|label|target)(es|s)?|classlabel")
LIKELY_LABEL = Names(
    "(sample|tumou?r|cancer)?(groups?|condition|diagnosis|phenotype|(sub)?type|outcome|response)"
)
_SUBJECT = "(patient|pt|subj|subject|donor|individual|participant|person|animal|mouse|cellline)"
SUBJECT = Names(f"(bcr|characteristics)?{_SUBJECT}({_ID}|barcode)(ch1)?|case(id|no|number|barcode)|pid|mrn")
_SITE = "(study|clinical|collection|source|tissuesource)?(site|cent(er|re))|lab|hospital|institution"
BATCH = Names(f"([a-z]*(batch|plate)|lane|flowcell|{_SITE}){_ID}")
# A heading can only mark a column as technical. Every column is screened for confounding, whatever it is.
TECHNICAL = BATCH | Names(
    f"(seq|sequencing)?(run|platform|scanner|instrument|chip|slide|kit|operator){_ID}"
    "|(scan|run|seq|sequencing|hybridi[sz]ation|extraction|processing|injection)(date|day|order)"
)
EVENT = Names(f"[a-z]*(event|censor(ed|ing)?)(indicator|status)?|{_ENDPOINT}status")
# An event only beside a follow-up time.
OUTCOME = Names(f"(vital|survival)?status|{_ENDPOINT}|dead|death|died|deceased|relapse|recurrence")
FOLLOW_UP = Names(
    f"[a-z]*(survival|followup)(time|in)?(days|months|years)?|({_ENDPOINT}|surv|fu)?(time|days|months|years)(to[a-z]+)?"
)
# Never the label unless asked for.
COVARIATE = (
    BATCH
    | EVENT
    | FOLLOW_UP
    | Names(f"replicate{_ID}|sex|gender|age(years|atdiagnosis)?|bmi|rin|is(test|train|training)|split")
)

SAMPLE_ID = Names(f"(sample|specimen|array)s?{_ID}|barcode|geoaccession")
GENE_ID = Names(
    f"(gene|probe|probeset|feature|transcript|ensembl|ensemblgene|entrez|entrezgene)s?{_ID}"
    "|idref|(gene|hugo|hgnc)?symbol|(gene)?accession(number)?"
)
ANY_ID = Names("id|name|identifier")
ROW_NUMBER = Names(r"|index|row|rownumber|rownames|no|nr|sno|unnamed\d+")
# What DESeq2, edgeR and limma add to a table of genes.
DIFFERENCE = Names("basemean|log2?f(c|oldchange)|lfcse|p(val|value|adj)|adjpval|fdr|aveexpr|logcpm")
GENE_ANNOTATION = (
    Names(
        "(gene|transcript|tx)?(chr|chrom|chromosome|start|end|stop|strand|length|width|biotype)(position|pos|name)?"
        "|entrez(gene)?(id)?|effectivelength|gc(content)?|genetype"
    )
    | DIFFERENCE
)
# Annotation only among the columns of a test of differences. Elsewhere, these could be samples.
STATISTIC = Names("stat|t|b|f|lr")
# What an array's software says of each value, in the column after it.
CALL = Names(r"(abs)?call\d*|.*(abscall|detection(p|pval|pvalue|call))\d*")
SYMBOL = Names("[a-z]*symbols?|(external)?genename|featurename|ilmngene|gene")
DESCRIPTION = Names("(gene)?(description|title)|definition")

ID = SAMPLE_ID | GENE_ID | ANY_ID
CLASSIFIES_SAMPLES = LABEL | LIKELY_LABEL | SUBJECT
DESCRIBES_SAMPLES = CLASSIFIES_SAMPLES | COVARIATE
# What HTSeq and STAR add to their counts, and people to their spreadsheets.
SUMMARY = Names(
    "nofeature|ambiguous|toolowaqual|notaligned|alignmentnotunique|n(unmapped|multimapping|nofeature|ambiguous)"
    "|(grand)?totals?|sum|mean|average"
)
NO_GENE = DESCRIBES_SAMPLES | SUMMARY
ANY = NO_GENE | ID | ROW_NUMBER | GENE_ANNOTATION | STATISTIC | CALL

# Values, not headings.
TEST_PART = Names("(test|testing|valid|validation|independent|holdout|heldout|external)(set|cohort|data)?")
DYE = Names("biotin|cy[35]|cyanine[35]")
CONTROL_PREFIXES = ("AFFX-", "ERCC-")
