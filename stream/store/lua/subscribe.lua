#!lua flags=allow-oom
-- Makes the feed carry every gram at or over the floor in ARGV[2], and returns its latest change.

list_generation()
if tonumber(ARGV[2]) < floor then call('HSET', STATE, 'floor', ARGV[2]) end
return last_change
