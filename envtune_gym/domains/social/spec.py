"""Registers `EnvTune/SocialMedia-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.social.initial_state import remark
from envtune_gym.domains.social.requests import following, login, mixed, posting, reading, replying
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.domains.social.tools import SocialMedia

register(
    "SocialMedia",
    SocialMedia,
    sample=SocialScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        login.am_i_logged_in,
        login.log_in,
        reading.read_tweet,
        reading.read_timeline,
        reading.search,
        reading.read_comments,
        reading.statistics,
        reading.whom_i_follow,
        posting.post,
        posting.post_with_extras,
        posting.post_with_same_tag,
        replying.retweet,
        replying.comment,
        replying.retweet_and_comment,
        replying.comment_if_first,
        posting.mention_in_own,
        following.follow,
        following.unfollow,
        following.follow_author,
        following.follow_commenter,
        following.follow_hashtag,
        following.follow_by_activity,
    ),
    follow_ups=(
        reading.comments_on_that,
        replying.retweet_that,
        replying.comment_on_that,
        posting.mention_in_that,
        replying.retweet_their_latest,
        following.follow_that_author,
    ),
    tool_sets=(
        ("post_tweet", "retweet", "comment", "mention", "posting_get_login_status"),
        ("get_tweet", "get_user_tweets", "search_tweets", "get_tweet_comments", "get_user_stats"),
        ("authenticate_twitter", "follow_user", "unfollow_user", "list_all_following", "get_user_stats"),
    ),
    remark=remark,
    provides=(mixed.retweet_count, mixed.author_of_tweet, mixed.meetup_address, mixed.asking_price),
    uses=(mixed.post_value, mixed.comment_with_value),
)
