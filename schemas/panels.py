"""What a pipeline classifies on."""

from pydantic import BaseModel, Field

from genesift.schemas.metrics import Metrics


class Annotation(BaseModel):
    symbol: str | None = None
    description: str | None = None


class Loading(BaseModel):
    gene: str
    weight: float


class Component(BaseModel):
    name: str
    top_genes: list[Loading]


class Reduct(BaseModel):
    """What the final fit on all samples classifies on."""

    selected: list[str] = Field([], description="Genes, or components where the classifier sees those.")
    components: list[Component] = Field([], description="The selected components, with their top genes.")
    component_genes: list[str] = Field([], description="All genes that those components are made of.")
    reference_genes: list[str] = Field([], description="Genes by which counts are normalised.")
    genes_needed: int | None = Field(None, description="How many genes a new sample must have measured.")

    @property
    def panel_size(self) -> int:
        """How many genes the classifier rests on. Reference genes do not count."""
        if not self.components:
            return len(self.selected)
        # A stored result may have components and no list of their genes.
        return len(self.component_genes) or self.genes_needed or 0


class Substitute(BaseModel):
    gene: str
    correlation: float


class PanelGene(BaseModel):
    """One gene in the training samples. It was chosen for its effect, which new samples will show less of."""

    gene: str
    symbol: str | None = None
    description: str | None = None
    highest_in: str
    lowest_in: str
    effect_size: float = Field(description="Between those two classes, in standard deviations (Hedges' g).")
    adjusted_p_value: float = Field(description="One-way ANOVA, with Benjamini-Hochberg over all genes.")
    substitutes: list[Substitute] = Field(description="Correlated genes that separate the classes as well.")
    values: list[float] = Field(
        [], description="Compressed, by `data.samples`; for panels of up to 50 genes."
    )
    frequency: float | None = Field(None, description="The share of splits that chose it.")


class Stability(BaseModel):
    nogueira: float = Field(description="1 if every split chose the same genes, and about 0 if at random.")
    frequencies: dict[str, float] = Field(description="The share of splits that chose a gene, highest first.")


class FrontPoint(Reduct):
    """A panel that no smaller one matched in the search on all samples."""

    size: int = Field(description="The most genes that each split's own panel had.")
    metrics: Metrics | None = Field(description="On the outer folds, never the search's own fitness.")
    model_id: str
