// A Worker that allows every request at once.
export default {
  async fetch(http) {
    const { request, ...envelope } = await http.json();
    return Response.json({ ...envelope, response: { uid: request.uid, allowed: true } });
  },
};
