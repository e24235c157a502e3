// Whole runs through Microsoft's own client. usage: node client.js CLEW PROGRAM SOURCE
const assert = require('assert');
const fs = require('fs');
const { DebugClient } = require('@vscode/debugadapter-testsupport');

const [clew, program, path] = process.argv.slice(2);
const lines = fs.readFileSync(path, 'utf8').split('\n');
const lineOf = (mark) => lines.findIndex((line) => line.includes(`/* ${mark} */`)) + 1;

async function stepTo(client, request, threadId, mark) {
    const stopped = client.assertStoppedLocation('step', { path, line: lineOf(mark) });
    await client[request]({ threadId });
    return (await stopped).body.stackFrames[0];
}

const runs = {
    async toTheEnd(client) {
        const exited = client.waitForEvent('exited');
        await Promise.all([
            client.configurationSequence(),
            client.launch({ program }),
            client.assertOutput('stdout', 'sum 286\n', client.defaultTimeout),
            client.waitForEvent('terminated'),
        ]);
        assert.strictEqual((await exited).body.exitCode, 3);
    },

    async stopOnEntry(client) {
        await Promise.all([
            client.configurationSequence(),
            client.launch({ program, stopOnEntry: true }),
            client.assertStoppedLocation('entry', { path }),
        ]);
    },

    async breakStepAndChange(client) {
        const initialize = client.initializeRequest.bind(client);
        client.initializeRequest = () => initialize({ adapterID: 'clew', supportsVariableType: true });
        await client.hitBreakpoint({ program }, { path, line: lineOf('loop') });
        const threadId = (await client.threadsRequest()).body.threads[0].id;
        const frame = await stepTo(client, 'stepInRequest', threadId, 'square');
        const [locals] = (await client.scopesRequest({ frameId: frame.id })).body.scopes;
        const { variablesReference } = locals;
        const [number] = (await client.variablesRequest({ variablesReference })).body.variables;
        assert.deepStrictEqual([number.name, number.type, number.value], ['number', 'int', '0']);
        await client.setVariableRequest({ variablesReference, name: 'number', value: '10' });
        await stepTo(client, 'stepOutRequest', threadId, 'loop');
        const { id } = await stepTo(client, 'nextRequest', threadId, 'after');
        const total = await client.evaluateRequest({ expression: 'total', frameId: id });
        assert.strictEqual(total.body.result, '100');
        await client.setBreakpointsRequest({ source: { path }, breakpoints: [] });
        await Promise.all([
            client.assertOutput('stdout', 'sum 386\n', client.defaultTimeout),
            client.waitForEvent('terminated'),
            client.continueRequest({ threadId }),
        ]);
    },

    async crash(client) {
        await Promise.all([
            client.configurationSequence(),
            client.launch({ program, args: ['crash'] }),
            client.assertStoppedLocation('exception', { path, line: lineOf('fault') }),
        ]);
    },

    async refusals(client) {
        await assert.rejects(client.launch({ program: '/no/such/program' }));
        await assert.rejects(client.customRequest('stepBack'));
    },
};

(async () => {
    for (const [name, run] of Object.entries(runs)) {
        const client = new DebugClient(clew, 'dap', 'clew');
        client.defaultTimeout = 60000;
        await client.start();
        await run(client);
        await client.stop();
        console.log(name);
    }
    process.exit(0);
})().catch((error) => {
    console.error(error);
    process.exit(1);
});
