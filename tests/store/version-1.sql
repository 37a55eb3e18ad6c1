-- A store as version 1 wrote it. Later releases must read it, so never regenerate it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE blocks (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        entry_point TEXT NOT NULL,
        details TEXT NOT NULL,
        input_schema TEXT NOT NULL,
        output_schema TEXT NOT NULL
    );
INSERT INTO "blocks" VALUES('3f0c9a64-1d2b-4c8e-9b57-6a1e0d4f7c23','greet','','{"id": "3f0c9a64-1d2b-4c8e-9b57-6a1e0d4f7c23", "name": "greet", "title": "Greet", "description": "Greets someone.", "categories": [], "inputs": {"who": {"type": "str", "description": "", "required": true, "advanced": false, "secret": false}, "key": {"type": "str", "description": "", "required": false, "advanced": true, "secret": true}}, "outputs": {"result": {"type": "str", "description": "", "required": true, "advanced": false, "secret": false}, "error": {"type": "str", "description": "Why the block failed", "required": false, "advanced": true, "secret": false}}}','{"properties": {"who": {"title": "Who", "type": "string"}, "key": {"advanced": true, "secret": true, "title": "Key", "type": "string"}}, "required": ["who"], "title": "greet.Input", "type": "object"}','{"properties": {"error": {"advanced": true, "default": "", "description": "Why the block failed", "title": "Error", "type": "string"}, "result": {"advanced": false, "title": "Result", "type": "string"}}, "required": ["result"], "title": "greet.Output", "type": "object"}');
CREATE TABLE kept (scope TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (scope, key));
CREATE TABLE packages (
        entry_point TEXT PRIMARY KEY,
        release TEXT NOT NULL
    );
CREATE TABLE runs (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL,
        flow TEXT NOT NULL,
        status TEXT NOT NULL,
        started REAL NOT NULL,
        ended REAL NOT NULL,
        size INTEGER NOT NULL,
        nodes TEXT NOT NULL
    );
INSERT INTO "runs" VALUES(1,'8d1f0c52-7a3e-4b69-b0d4-2e5c9f6a1b37','/flows/old.flow.json','failed',1767323045.0,1767323047.0,414,'{"a": {"status": "completed", "duration": 0.5, "error": null, "previews": {"result": "''hi''"}}, "b": {"status": "failed", "duration": 1.5, "error": "No luck", "previews": {}}}');
CREATE INDEX runs_by_flow ON runs (flow, started, size);
COMMIT;
