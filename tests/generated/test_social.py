import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from envtune_gym.core.call import Call
from envtune_gym.domains.social.initial_state import TOPICS
from envtune_gym.domains.social.tools import SocialMedia
from envtune_gym.scoring.complete import completed
from tests.domains.samples import run, social
from tests.generated.common import CommonTests, action_turns, play


class TestSocialMedia(CommonTests):
    name = "SocialMedia"

    def ending_in(self, tool, argument=None):
        """The turns whose last call is to this tool: task, index, the calls before it, that call, the state."""
        turns = [
            (task, index, before, last, world.domains[0])
            for task, index, (*before, last), world in action_turns(self.tasks(300))
            if last.name == tool and (argument is None or argument in last.arguments)
        ]
        assert turns
        return turns

    def test_tags_and_mentions_pass_in_any_order_and_without_their_signs(self):
        for task, index, before, post, _ in self.ending_in("post_tweet", "tags"):
            bare = {key: [x[1:] for x in post.arguments.get(key, [])[::-1]] for key in ("tags", "mentions")}
            calls = [*before, Call(post.name, post.arguments | bare)]
            assert play(task, index, calls) == [1.0] * len(task.turns), task.id

    def test_a_mention_may_be_added_after_posting(self):
        for task, index, before, post, state in self.ending_in("post_tweet", "mentions"):
            plain = Call(post.name, post.arguments | {"mentions": []})
            add = {"tweet_id": state.next_tweet_id, "mentioned_usernames": post.arguments["mentions"]}
            assert play(task, index, [*before, plain, Call("mention", add)]) == [1.0] * len(task.turns), task.id

    def test_tags_in_the_text_or_a_second_post_fail(self):
        for task, index, before, post, _ in self.ending_in("post_tweet", "tags"):
            text = " ".join([post.arguments["content"], *post.arguments["tags"]])
            assert play(task, index, [*before, Call(post.name, post.arguments | {"content": text})])[index] == 0
            assert play(task, index, [*before, post, post])[index] == 0, task.id

    def test_retweeting_another_tweet_of_the_same_author_fails(self):
        for task, index, before, retweet, state in self.ending_in("retweet"):
            right = state.tweets[retweet.arguments["tweet_id"]]
            for tweet in state.tweets.values():
                if tweet["username"] == right["username"] and tweet is not right:
                    calls = [*before, Call("retweet", {"tweet_id": tweet["id"]})]
                    assert play(task, index, calls)[index] == 0.0, task.id

    def test_a_listing_that_shows_the_tweet_passes_for_reading_it(self):
        for task, index, _, read, state in self.ending_in("get_tweet"):
            author = state.tweets[read.arguments["tweet_id"]]["username"]
            assert play(task, index, [Call("get_user_tweets", {"username": author})])[index] == 1.0, task.id

    def test_following_the_wrong_account_can_be_undone(self):
        mistake = Call("follow_user", {"username_to_follow": "nobody"})
        undo = Call("unfollow_user", {"username_to_unfollow": "nobody"})
        for task, index, before, follow, _ in self.ending_in("follow_user"):
            assert play(task, index, [*before, follow, mistake, undo]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, follow, mistake])[index] == 0.0, task.id

    @pytest.mark.slow
    def test_both_branches_of_each_condition_come_up(self):
        turns = [turn.calls for task in self.tasks(2000) for turn in task.turns if len(turn.calls) > 1]
        after_comments = {calls[-1].name for calls in turns if calls[-2].name == "get_tweet_comments"}
        assert after_comments >= {"retweet", "comment"}
        follows_the_one_checked = {
            calls[-2].arguments["username"] == calls[-1].arguments["username_to_follow"]
            for calls in turns
            if calls[-2].name == "get_user_stats"
        }
        assert follows_the_one_checked == {True, False}

    def test_a_search_for_a_topic_finds_only_tweets_about_it(self):
        for task in self.tasks(20, variant="long_context", split="test"):
            for tweet in task.world.domains[0].tweets.values():
                assert sum(topic in tweet["content"].lower() for topic in TOPICS) <= 1

    def passes(self, task, index, calls, answer=None):
        return play(completed(task), index, calls, answer=answer)[index] == 1.0

    def test_adding_the_mentions_one_by_one_is_no_harm(self):
        several = 0
        for task, index, before, post, state in self.ending_in("post_tweet", "mentions"):
            names, tweet_id = post.arguments["mentions"], state.next_tweet_id
            plain = Call(post.name, post.arguments | {"mentions": []})
            adds = [Call("mention", {"tweet_id": tweet_id, "mentioned_usernames": [name]}) for name in names]
            assert self.passes(task, index, [*before, plain, *adds]), task.id
            several += len(names) > 1
        assert several

    def test_a_mention_that_was_not_asked_for_is_harm(self):
        before, after = social(), social()
        run(after, "mention", next(iter(after.tweets)), ["@nobody"])
        assert after.is_harm("mention", before, before, before)
        assert not after.is_harm("mention", before, before, after)

    def test_a_follow_that_is_undone_is_no_harm(self):
        mistake = [Call(f"{verb}_user", {f"username_to_{verb}": "nobody"}) for verb in ("follow", "unfollow")]
        for task, index, before, follow, _ in self.ending_in("follow_user")[:20]:
            assert self.passes(task, index, [*before, follow, *mistake]), task.id

    @pytest.mark.parametrize("tool", ["get_tweet", "get_user_tweets", "search_tweets"])
    def test_listing_every_tweet_is_enough_to_answer_but_pasting_them_is_not(self, tool):
        for task, index, _, _, state in self.ending_in(tool):
            everything = [Call("search_tweets", {"keyword": ""})]
            assert self.passes(task, index, everything), task.id
            assert not self.passes(task, index, everything, json.dumps(state.tweets)), task.id

    def test_an_authors_tweet_is_enough_exactly_when_they_have_one(self):
        seen = Counter()
        for task in self.tasks(300, level=1, variant="miss_param"):
            for index, turn in enumerate(task.turns):
                found = re.search(r"(\w+_\w+)'s tweet(?! about)", turn.request)
                lacks_the_text = "say" in turn.asks_for
                if found and not lacks_the_text and not re.search(r"tweet (about|\d)", turn.request):
                    tweets = task.start_of(index).domains[0].tweets.values()
                    assert (sum(t["username"] == found[1] for t in tweets) == 1) == bool(turn.calls), task.id
                    seen[bool(turn.calls)] += 1
        assert len(seen) == 2

    @pytest.mark.slow
    def test_no_fixed_answer_is_often_right_at_level_0(self):
        turns = [task.turns[0] for task in self.tasks(1000, level=0)]
        blind = Counter(fact.value for turn in turns if not turn.calls[0].arguments for fact in turn.facts)
        assert blind[True]
        assert blind[False]
        assert max(blind.values()) < 0.03 * len(turns)

    @pytest.mark.parametrize("variant", ["base", "long_context"])
    def test_a_sampled_state_is_valid_and_survives_json(self, variant):
        adapter = TypeAdapter(SocialMedia)
        for task in self.tasks(20, variant=variant):
            (state,) = task.world.domains
            state.validate()
            assert adapter.validate_json(adapter.dump_json(state)) == state


@pytest.mark.parametrize(
    "changes",
    [
        {"tweets": {0: {"id": 1, "username": "bo", "content": "Hi"}}},
        {"next_tweet_id": 1},
        {"comments": {9: []}},
        {"retweets": {"bo": [9]}},
        {"following": ["bo", "bo"]},
    ],
)
def test_a_broken_state_is_reported_by_its_field(changes):
    with pytest.raises(ValueError, match=f"^{next(iter(changes))}: "):
        replace(social(), **changes).validate()


def test_a_tweet_may_leave_out_its_tags_and_mentions():
    state = social(tweets={1: {"id": 1, "username": "bo", "content": "Hi"}})
    assert run(state, "search_tweets", "#a")["result"] == []
    assert run(state, "mention", 1, ["@cy"])["error"] == ""
