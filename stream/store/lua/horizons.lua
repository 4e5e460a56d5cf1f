#!lua flags=no-writes
-- For each window, the oldest tick that is in it now.

return shown_horizon
