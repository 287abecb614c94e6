"""Writes rows.db and rows.db-wal with SQLite itself, as a running program would leave them."""
import os, shutil, sqlite3, tempfile

with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "rows.db")
    db = sqlite3.connect(path, isolation_level=None)
    db.executescript("""
        pragma page_size = 512; pragma journal_mode = wal;
        create table `session` (`id` text primary key, cost real default (1.5), note text default 'a,(b', "title" text, at integer);
    """)
    for i in range(200):
        title = "题" * (1000 if i == 7 else 1) + str(i)
        db.execute("insert into session (id, title, at) values (?, ?, ?)", (f"s{i}", title, (i - 2) ** 5))
    db.executescript("""
        pragma wal_checkpoint(truncate);
        alter table session add column parent text;
        update session set parent = 's0' where id = 's150';
        delete from session where id = 's199';
    """)
    db.execute("pragma cache_size = 1")
    db.execute("begin")
    db.execute("update session set title = 'uncommitted'")
    for ending in ("", "-wal"):
        shutil.copy(path + ending, os.path.join(os.path.dirname(os.path.abspath(__file__)), "rows.db" + ending))
