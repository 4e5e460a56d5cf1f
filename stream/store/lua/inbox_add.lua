#!lua
-- Appends ARGV[1] to the inbox under the next offset, unless ARGV[2] bytes are waiting already.
-- ARGV[3] names the inbox if it is new.

local INBOX = KEYS[1]
if (tonumber(redis.call('HGET', INBOX, 'bytes')) or 0) >= tonumber(ARGV[2]) then return 0 end
redis.call('HSETNX', INBOX, 'id', ARGV[3])
redis.call('HSET', INBOX, redis.call('HINCRBY', INBOX, 'end', 1) - 1, ARGV[1])
redis.call('HINCRBY', INBOX, 'bytes', #ARGV[1])
return 1
