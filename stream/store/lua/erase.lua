#!lua flags=allow-oom
-- Removes the grams named in ARGV[2], with all their votes. The feed may hold their names too, so
-- it is ended, and its readers load everything again.

for _, name in ipairs(cmsgpack.unpack(ARGV[2])) do
  local record = call('HGET', GRAMS, name)
  if record and is_large(record) then
    for _, page_name in ipairs(page_names_of(name, record)) do call('HDEL', PAGES, page_name) end
  end
  call('HDEL', GRAMS, name)
end
end_lease()
finish()
if last_change ~= '0-0' then end_feed() end
return 1
