std = "luajit"
read_globals = { vim = { other_fields = true, fields = { bo = { read_only = false, other_fields = true } } } }
