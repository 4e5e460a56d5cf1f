#!lua flags=allow-oom
-- Notes that some work on this shard is done: sets field ARGV[3] of its state to ARGV[4], unless
-- the Redis process is another than ARGV[2], and so may have lost the work. Returns this process.

local process = string.match(call('INFO', 'server'), 'run_id:(%x+)')
if process == ARGV[2] then
  list_generation()
  call('HSET', STATE, ARGV[3], ARGV[4])
end
return process
