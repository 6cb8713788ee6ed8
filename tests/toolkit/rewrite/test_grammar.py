"""Which phrases the rules of `compress` let go."""

import re

import pytest

import gazenlp
from gazenlp.rewrite.cuts import allow_only_true_cuts
from gazenlp.rewrite.kept_text import Sentence

# Each sentence has all that may go from it in square brackets.
MARKED_SENTENCES = """
Critics wrongly said [that] the vaccine causes autism.
According to a false rumour, the bank has collapsed.
The witness told the court that the driver was drunk, [but tests proved otherwise.]
Had we left ten minutes earlier, we would have caught the last bus home.
The drug is safe only for adults over 18.
Only members with a valid permit may park behind the library after six.
The hostel has no free beds for tonight.
He declined to sign the contract in its present form.
If the old boiler fails again, the school will close.
Stir the sauce over a low heat until it thickens, then take it off the stove.
The company denied that it had poisoned the river near the old mill last spring.
The suspect, police allege, robbed a bank [in Leeds.]
Police said [on Monday] that a [young] man had stabbed a woman [in a park.]
The minister, [who is 54,] did not attend the meeting in Brussels.
[Former President] Bill Clinton will not attend.
Mrs. Clinton spoke in Iowa [on Monday.]
Few students in the evening class passed the final exam in June.
Every child with a nut allergy must carry a small card.
At most three guests arrived on Monday.
Dogs with rabies are dangerous.
She left without a warm coat on Monday.
Ann is taller than the old man in the corner.
Did the old man leave on Tuesday?
Bring a big bag to the shop on Monday.
You will get a refund when you return the item.
The company made a profit before tax.
That is fine, as long as you stay calm.
He looked at her as though she had lied.
They freed him on the condition that he leave.
The chain closed its stores in Ohio [on Friday.]
He bought a counterfeit watch and an artificial tree [at the weekend.]
In his dream, he flew over the [old] town.
The cure worked, at least in the laboratory.
He put the keys on the kitchen table.
She saw an old mill.
"We won a big prize on Monday," she said.
He served in the army.
He opened the letter with trembling hands.
The growth was driven by migration from rural areas.
The aid went to families in the north.
The aid went to families who had lost their homes.
She bought fresh apples [at the market.]
He spoke to two [young] men [on Monday.]
""".strip().splitlines()

# The parser takes the main verb of each for a participle that describes the subject.
MISPARSED_SENTENCES = [
    "The prime minister, who has faced growing pressure from her own party, announced on Monday"
    " that she would not resign.",
    "The president, who has come under growing pressure, announced on Monday that he would resign.",
    "The prime minister, who has faced growing pressure from her own party, announced on Monday"
    " that she would not resign, the BBC reported.",
]


def without_brackets(marked_sentence):
    return re.sub(r"[][]", "", marked_sentence)


@pytest.mark.parametrize("marked", MARKED_SENTENCES, ids=range(len(MARKED_SENTENCES)))
def test_only_what_leaves_a_sentence_true_may_go(marked):
    words = without_brackets(marked).split()
    sentence = Sentence(words)
    allow_only_true_cuts([sentence])
    for first, last in sentence.cuts:
        words[first] = "[" + words[first]
        words[last] += "]"
    assert " ".join(words) == marked


@pytest.mark.filterwarnings("ignore:.*no cut to")
@pytest.mark.parametrize("ratio", [None, 0.6])
def test_a_sentence_whose_parse_has_lost_a_verb_stays_whole(ratio):
    assert gazenlp.compress(MISPARSED_SENTENCES, ratio=ratio) == MISPARSED_SENTENCES


def test_unconstrained_follows_the_scores_alone():
    sentences = [without_brackets(marked) for marked in MARKED_SENTENCES[:11]]
    scores = gazenlp.compress(sentences, unconstrained=True).scores
    assert scores["kept"].eq(scores["p_keep"] > 0.5).all()
    assert not gazenlp.compress(sentences).scores["kept"].equals(scores["kept"])
