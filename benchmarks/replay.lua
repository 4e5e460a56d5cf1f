-- For wrk: requests each path in a file in turn, and ends with one line of JSON.
-- Each request gets a number of its own, from the second argument on, so no URL comes twice.
local starts, sent, first, ending = {}, 0, 0, ""

function init(args)
  ending = " HTTP/1.1\r\nHost: " .. wrk.headers["Host"] .. "\r\n\r\n"
  first = tonumber(args[2])
  for path in io.lines(args[1]) do
    starts[#starts + 1] = "GET " .. path .. "&n="
  end
end

function request()
  sent = sent + 1
  return starts[(sent - 1) % #starts + 1] .. (first + sent) .. ending
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"requests": %d, "us": %d, "p50_us": %d, "p99_us": %d, "errors": %d}',
    summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
