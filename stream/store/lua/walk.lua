-- One step of a walk over all grams, from the cursor in ARGV[2]. Returns the next, and the fields.
--
-- Each Redis process has its own order of fields. So a cursor names its process, and after a
-- restart, a failover or a resharding the walk starts again rather than skip some grams.

local function walk(count)
  local process = string.match(call('INFO', 'server'), 'run_id:(%x+)')
  local began_on, cursor = string.match(ARGV[2], '(%x+):(%d+)')
  local found = call('HSCAN', GRAMS, began_on == process and cursor or 0, 'COUNT', count)
  return found[1] == '0' and '0' or process .. ':' .. found[1], found[2]
end
