import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

function stream(response, model, blocks) {
  const send = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const usage = { input_tokens: 1000, output_tokens: 100 };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: { id: `msg_${process.hrtime.bigint()}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  blocks.forEach(({ text, name, input }, index) => {
    const id = `toolu_${process.hrtime.bigint()}`;
    send('content_block_start', {
      index,
      content_block: name ? { type: 'tool_use', id, name, input: {} } : { type: 'text', text: '' },
    });
    send('content_block_delta', {
      index,
      delta: name ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text },
    });
    send('content_block_stop', { index });
  });
  send('message_delta', { delta: { stop_reason: blocks.some(({ name }) => name) ? 'tool_use' : 'end_turn' }, usage });
  send('message_stop', {});
  response.end();
}

/** A scripted model behind the Messages API, on loopback. `answer` returns content blocks, or an HTTP status to fail with. */
export async function scriptedModel(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    if (!/^\/v1\/messages(\?|$)/.test(request.url)) return response.writeHead(404).end('{}');
    const body = JSON.parse(text);
    requests.push(body);
    const reply = answer(body, text);
    if (Array.isArray(reply)) return stream(response, body.model, reply);
    response.writeHead(reply, { 'content-type': 'application/json', 'x-should-retry': 'false' });
    response.end(JSON.stringify({ type: 'error', error: { type: 'rate_limit_error', message: 'Rate limit reached' } }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A scripted OpenAI-compatible endpoint on loopback. `answer` returns text, `{ status, headers }`, or nothing to hang. */
export async function scriptedChat(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    requests.push({ ...body, url: request.url, headers: request.headers });
    const reply = answer(body.messages.at(-1).content, requests.length);
    if (typeof reply === 'object') response.writeHead(reply.status, reply.headers).end(reply.body ?? '{}');
    if (typeof reply !== 'string') return;
    const choices = [{ message: { role: 'assistant', content: reply }, finish_reason: 'stop' }];
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 1000, completion_tokens: 100 } }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
