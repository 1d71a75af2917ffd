"""Registers `EnvTune/SocialMedia-v0`. A new kind of request is a function, listed here."""

from pathlib import Path

from envtune_gym.authoring import register
from envtune_gym.domains.social import follows, lookups, posts
from envtune_gym.domains.social.scene import SocialScene
from envtune_gym.domains.social.tools import SocialMedia
from envtune_gym.domains.social.worlds import remark

register(
    "SocialMedia",
    SocialMedia,
    sample=SocialScene,
    hints=Path(__file__).with_name("hints.toml"),
    requests=(
        lookups.am_i_logged_in,
        lookups.log_in,
        lookups.read_tweet,
        lookups.read_timeline,
        lookups.search,
        lookups.read_comments,
        lookups.statistics,
        lookups.whom_i_follow,
        posts.post,
        posts.post_with_extras,
        posts.post_with_same_tag,
        posts.retweet,
        posts.comment,
        posts.comment_if_first,
        posts.mention_in_own,
        follows.follow,
        follows.unfollow,
        follows.follow_author,
        follows.follow_commenter,
        follows.follow_hashtag,
        follows.follow_by_activity,
    ),
    follow_ups=(
        lookups.comments_on_that,
        posts.retweet_that,
        posts.comment_on_that,
        posts.mention_in_that,
        posts.retweet_their_latest,
        follows.follow_that_author,
    ),
    tool_sets=(
        ("post_tweet", "retweet", "comment", "mention", "posting_get_login_status"),
        ("get_tweet", "get_user_tweets", "search_tweets", "get_tweet_comments", "get_user_stats"),
        ("authenticate_twitter", "follow_user", "unfollow_user", "list_all_following", "get_user_stats"),
    ),
    remark=remark,
    provides=(lookups.retweet_count, lookups.author_of_tweet, lookups.meetup_address, lookups.asking_price),
    uses=(posts.announce, posts.reply_with),
)
