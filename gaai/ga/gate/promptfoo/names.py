"""The keys and assertion types that promptfoo 0.126 knows, so that a misspelled one can be named."""

import re

SUITE_KEYS = (
    *("tests", "defaultTest", "scenarios", "prompts", "providers", "targets", "description", "tags"),
    *("outputPath", "sharing", "nunjucksFilters", "env", "derivedMetrics", "extensions", "metadata"),
    *("redteam", "writeLatestResults", "tracing", "evaluateOptions", "commandLineOptions"),
)
TEST_KEYS = (
    *("vars", "assert", "description", "threshold", "options", "metadata", "prompts", "provider"),
    *("providers", "providerOutput", "assertScoringFunction"),
)
ASSERTION_KEYS = (
    *("type", "value", "weight", "threshold", "assert", "metric", "config", "provider", "rubricPrompt"),
    *("transform", "contextTransform", "normalizeUnicode"),
)
AUDITED = (
    *("contains", "contains-any", "contains-all", "icontains", "icontains-any", "icontains-all"),
    *("equals", "starts-with", "regex"),
)
TYPES = (
    *AUDITED,
    *(f"{verb}-{form}" for verb in ("is", "contains") for form in ("html", "json", "sql", "xml")),
    *("agent-rubric", "answer-relevance", "assert-set", "bleu", "classifier", "context-faithfulness"),
    *("context-recall", "context-relevance", "conversation-relevance", "cost", "factuality"),
    *("finish-reason", "g-eval", "gleu", "guardrails", "human", "is-refusal", "javascript", "latency"),
    *("levenshtein", "llm-rubric", "max-score", "meteor", "moderation", "perplexity", "perplexity-score"),
    *("pi", "python", "rouge-l", "rouge-n", "rouge-s", "ruby", "search-rubric", "select-best", "similar"),
    *("skill-used", "tool-call-f1", "webhook", "word-count"),
)
TYPE_FAMILIES = re.compile("is-valid-|model-graded-|similar:|trajectory:|trace-|promptfoo:")
