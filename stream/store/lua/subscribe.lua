#!lua flags=allow-oom
-- Makes the feed carry every gram at or over a floor, and returns its latest change.
-- ARGV[2], ARGV[3]: the floor, and the floor of written forms.

if tonumber(ARGV[2]) < floor then call('HSET', STATE, 'floor', ARGV[2], 'written_floor', ARGV[3]) end
return last_change
