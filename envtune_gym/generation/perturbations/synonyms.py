"""Other words for those that the names of tools and parameters are made of.

Each has to keep the meaning in any domain, so a word with two senses, such as "order", has none.
"""

from collections.abc import Mapping
from types import MappingProxyType


def _table(text: str) -> Mapping[str, tuple[str, ...]]:
    """From entries such as `get: fetch retrieve;`."""
    entries = (entry.split(":") for entry in text.split(";") if entry.strip())
    return MappingProxyType({word.strip(): tuple(others.split()) for word, others in entries})


# For the first word of a tool's name.
VERBS = _table("""
    get: fetch retrieve read lookup; list: enumerate browse show; retrieve: fetch get load;
    view: show read browse; search: find query look_for; find: locate look_for; display: show present;
    create: open_new make new; add: insert append; register: enroll add; edit: update modify amend;
    update: modify change amend; set: configure apply specify; adjust: tune change configure;
    change: modify alter update; delete: remove erase; remove: drop take_off; cancel: call_off void annul;
    send: dispatch deliver transmit; post: publish put_up; book: reserve; reserve: book;
    purchase: buy acquire; place: submit enter; verify: validate confirm; compute: calculate work_out;
    estimate: work_out calculate; filter: select narrow; authenticate: login sign_in;
    contact: write_to message; press: push depress; withdraw: take_out cash_out; fund: top_up deposit_to;
    follow: start_following; unfollow: stop_following; resolve: mark_resolved; close: mark_closed;
    move: shift relocate; renew: extend prolong; pay: make_payment_for; approve: sign_off grant;
    reject: decline turn_down; assign: allocate give; schedule: plan arrange; reschedule: move rearrange;
    submit: hand_in lodge; record: log enter; enable: turn_on switch_on; disable: turn_off switch_off;
    lend: loan_out check_out; return: take_back check_in; rename: retitle;
""")

NOUNS = _table("""
    id: identifier ref key; info: details data; details: info data; information: details data;
    stats: statistics counts; status: state; history: log records; cost: price; price: cost; amount: amt;
    number: num; content: text body; message: msg; messages: msgs; keyword: query search_term;
    pattern: substring search_text; description: details; title: title_text; tweet: post; tweets: posts;
    comment: reply; comments: replies; ticket: case issue; tickets: cases issues; booking: reservation;
    card: payment_card; stock: equity; stocks: equities; symbol: ticker; funds: money;
    watchlist: watch_list tracked_list; folder: directory dir; dir: directory folder; source: src origin;
    destination: dest target; location: place; city: town; date: day; min: minimum lowest;
    max: maximum highest; nearest: closest; current: present; login: signin; logout: signout;
    username: user_handle account_name; password: passphrase pwd; user: person;
    receiver: recipient addressee; mode: setting; option: choice; type: kind; value: val;
    numbers: values series; precision: digits; threshold: cutoff; limit: cap ceiling; priority: urgency;
    resolution: fix_note; updates: changes; tags: hashtags; temperature: temp; zipcode: postal_code zip;
    tire: tyre; traveler: passenger; event: appointment; events: appointments; phone: telephone;
    reason: cause; quantity: qty count; note: remark; page: page_number; car: vehicle; customer: client;
    sector: industry; distance: dist;
""")

# For tools whose whole name is one terse word.
WHOLE_NAMES = _table("""
    pwd: current_directory where_am_i print_working_dir; ls: list_directory list_entries dir_contents;
    cd: change_directory enter_folder go_to_folder; find: search_by_name locate_entries find_paths;
    du: disk_usage space_used directory_size; cat: read_file show_file file_contents;
    tail: last_lines read_file_end show_last_lines; grep: search_in_file matching_lines find_lines;
    sort: sorted_lines show_sorted read_sorted; wc: count_in_file file_counts measure_file;
    diff: compare_files file_differences show_diff; mkdir: make_directory create_folder new_directory;
    touch: create_file new_empty_file make_file; echo: write_text write_to_file output_text;
    mv: move_entry move_or_rename move_item; cp: copy_entry duplicate_item copy_item;
    rm: delete_entry remove_item erase_entry;
    rmdir: delete_empty_folder remove_empty_directory drop_empty_dir; add: plus add_two addition;
    subtract: minus difference subtraction; multiply: times product multiplication;
    divide: quotient division divide_two; power: raise_to exponentiate to_the_power; mean: average mean_of;
    logarithm: log_of log_in_base; percentage: percent_of as_percent; comment: add_comment comment_on;
    mention: add_mentions mention_users; retweet: retweet_post share_tweet; logout: sign_out end_session;
""")
