#!lua flags=allow-oom
-- Removes the grams named in ARGV[2], with all their votes.

for _, name in ipairs(cmsgpack.unpack(ARGV[2])) do
  local record = call('HGET', GRAMS, name)
  if record then
    local place, page_name = 0
    while is_large(record) and place < PLACES do
      page_name, place = page_at(name, place, page_layout(page_count_of(record)))
      pages[page_name] = false
    end
    records[name] = false
    publish(name, record)
  end
end
finish()
return 1
