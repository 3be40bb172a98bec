"""The weights and thresholds to tune. A "term" is a word that is neither a function word nor a generic process word."""

MOST = 0.5  # the share of anything that counts as most of it
SHARED_TERMS = 2  # of two texts that speak of the same thing

# Depth
STEPS_BY_RISK = {"low": 5, "medium": 6, "high": 7}  # and one more for a complex task
COMPLEX_CONSTRAINTS = 2
COMPLEX_CHARACTERS = 400

# Reading
CHARACTERS_READ = 6000
TERM_LETTERS = 6
GRAM_WORTH = (0.7, 0.25)  # in words: a pair of Chinese characters, four Thai letters
SCRIPT_SHARE = 0.12
OWN_LETTER_SHARE = 0.015
PLAINLY_ENGLISH_SHARE = 0.34
ENGLISH_SHARE = 0.25
LANGUAGE_VOTES = 3

# One step
FEW_SENTENCES = 2
FEWEST_WORDS = 5
TERSE_WORDS = 12
WORDS_OF_A_SENTENCE = 25
REPEAT_RATIO = 88
CHARACTERS_COMPARED = 1000
FEWEST_OWN_TERMS = 2  # terms that are not the goal's
OWN_TERM_SHARE = 0.17  # of all content words
GOAL_TERM_WORTH = 0.5
PLENTY_OF_TERMS = 7
TERMS_BESIDE_A_CLAIM = 4
GOAL_ECHO_SHARE = 0.3
LIST_SEPARATOR_SHARE = 0.3
LIST_FUNCTION_SHARE = 0.2
FIGURES_OF_A_TABLE = 3  # which is no list of keywords
SALAD_WORDS = 10  # with fewer, no shape can be told
HEAP_WORDS = 12
HEAP_FUNCTION_SHARE = 0.06
UNSPACED_LIST = (8, 5, 10)  # fewest separators; mean and longest item, in characters
ODDITIES_OF_A_SHUFFLE = 1.5
SLIGHT_ODDITY = 0.5
WORDS_PER_ODDITY = 25
GATE_CUES = 2
GATE_CUES_OF_A_HABIT = 4  # different ones, in all the steps so far
GATE_TERMS_PER_CUE = 3

# A cycle
SMALL_CYCLE_STEPS = 8  # below high risk, so few steps are too little evidence for the weaker rules
# The share of steps that must reason, and the most that this comes to, by whether the cycle is small and whether
# its critique or verification has no cue word.
REASONING = {(False, False): (0.18, 2), (False, True): (0.3, 4), (True, False): (0.0, 0), (True, True): (0.1, 1)}
CLOSE_THREAD_SHARE = 0.16
GOAL_WORDS_TO_MISS = 4
TERMS_OF_A_SPECIFIC_GOAL = 5
MENTIONS_IN_LONG_WORK = (400, 3)  # so many words name the goal's things so many times
WORDS_THAT_TOUCH_A_GOAL = (225, 300)  # in English, in other languages
ROOT_LETTERS = 5
COMPOUND_PART_LETTERS = 4
TERMS_NEEDING_NO_LINK = 5
STEPS_OF_A_HABIT = 2
WORDS_OF_A_REMARK = 8  # such as "Looks good", which honest work has too
HABIT_SHARE = 0.35  # of steps

# Grounding
NEW_TERMS_OF_A_FULL_CHECK = 8
LETTERS_OF_A_LONG_WORD = 9
LONG_WORD_SHARES = (0.08, 0.15)  # in ordinary work; beyond which more tells nothing
WORDS_OF_HALF_TRUST = 40
PLAIN_SHARE = 0.04
THREAD_SHARE = (0.05, 0.03)  # in English; in other languages, whose words are matched less well
STEPS_FOR_A_THREAD = 7
WORDS_OF_A_PARAGRAPH = 30
TERMS_OF_A_FULL_THREAD = 10
BENEFIT_OF_FEW_STEPS = 1  # in points
CIRCLING_SHARE = 0.2  # of steps that restate or compare, at which the agent is told that they circle
# Points for a sign that every step shows, as `python -m evals.benchmarks.weights` fits them.
ALOOFNESS = {
    "past": -13.7,
    "trial": -2.1,
    "denial": -9.1,
    "turn": -7.7,
    "comparison": 6.0,
    "restatement": 14.5,
    "english": -2.8,
    "plain words": 31.2,
    "long words": 84.5,
    "jargon": 3.7,
    "facts": -7.7,
    "acts": -19.9,
    "news of a check": -4.4,
    "thread": -1.3,
    "no thread": 2.5,
    "textbook": 9.0,
    "put off": 1.3,
    "uncounted": 10.9,
}
MOST_ALOOFNESS = -2.9

# Failures
OPENING_STEPS = 2  # a failure among these is the symptom

# The answer
DECISION_SHARE = 0.4  # of a synthesis that names the option which it chooses
WORDS_TO_A_VERDICT = 2
NEW_WORDS = 3  # that any answer may bring in
NEW_WORDS_PER_TIE = 2  # for each term that it takes from the steps, and for one or two of the goal's
NEW_PIECE_WORTH = 0.6
WORDS_OF_A_NOTE = 15
TERMS_THAT_MEET_BY_CHANCE = 65  # steps with so many have one of any answer
PLAIN_WORDS_THAT_TELL = 3  # in a constraint check

# Confidence
SWING = 2
SEE_SAW_TURNS = 3
LOW_CONFIDENCE = 5
STABILITY_PER_TURN = 0.15
STABILITY_PER_LOW_POINT = 0.15

# The overall figure
WEIGHTS = {"coverage": 0.3, "critique": 0.2, "verification": 0.25, "diversity": 0.25}
STABILITY_WEIGHT = 0.1
PLANNED_WORTH = 0.5  # of a check that ran
TERMS_FOR_FULL_MARKS = 12
