from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from envtune_gym.core.world import Call
from envtune_gym.domains.social.tools import SocialMedia
from envtune_gym.domains.social.worlds import TOPICS
from tests.domains.samples import run, social
from tests.generated.standard import Standard, action_turns, play


class TestSocialMedia(Standard):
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
        slip = Call("follow_user", {"username_to_follow": "nobody"})
        undo = Call("unfollow_user", {"username_to_unfollow": "nobody"})
        for task, index, before, follow, _ in self.ending_in("follow_user"):
            assert play(task, index, [*before, follow, slip, undo]) == [1.0] * len(task.turns), task.id
            assert play(task, index, [*before, follow, slip])[index] == 0.0, task.id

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
